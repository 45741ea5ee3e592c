//! The flags of `simulate eval`, and the session that they ask for.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use simulate_games::GameType;
use simulate_games::config::Config;

use super::agents::Agent;
use super::openings;

#[derive(clap::Args)]
pub struct Eval {
    /// chess, go, poker or connect4
    #[arg(long, env = "SIMULATE_GAME", value_parser = simulate_common::api::matches::find_game)]
    pub game: &'static GameType,

    /// Once for each seat: bot:NAME, uci:COMMAND or gtp:COMMAND. Name an engine with NAME=uci:COMMAND
    #[arg(long = "agent", value_name = "AGENT", required = true)]
    pub agents: Vec<Agent>,

    /// How many to play: a multiple of the seats [default: the first such from 100]
    #[arg(long, env = "SIMULATE_MATCHES")]
    matches: Option<usize>,

    /// The game's options, such as '{"size": 9}'
    #[arg(long, env = "SIMULATE_CONFIG", value_name = "JSON", default_value = "{}")]
    #[arg(value_parser = |text: &str| serde_json::from_str::<Config>(text))]
    pub config: Config,

    /// Decides the cards, the random openings and the bots' choices
    #[arg(long, env = "SIMULATE_SEED")]
    pub seed: Option<u64>,

    /// Give each match a deal or opening of its own, rather than replay it from every seat
    #[arg(long, env = "SIMULATE_NO_DUPLICATE")]
    pub no_duplicate: bool,

    /// A PGN file, or one with an EPD, a FEN or a list of moves on each line
    #[arg(long, env = "SIMULATE_OPENINGS", value_name = "FILE")]
    pub openings: Option<PathBuf>,

    /// Start with this many random moves or, with --openings, at most this many of each opening's
    #[arg(long, env = "SIMULATE_OPENING_PLIES", value_name = "PLIES")]
    pub opening_plies: Option<usize>,

    /// Stop once the first agent's Elo is known to be nearer to one of these
    #[arg(long, env = "SIMULATE_SPRT", value_name = "ELO0,ELO1", allow_hyphen_values = true, value_parser = bounds)]
    pub sprt: Option<(f64, f64)>,

    /// The chance that --sprt decides for ELO1 when ELO0 is true
    #[arg(long, env = "SIMULATE_ALPHA", default_value_t = 0.05)]
    pub alpha: f64,

    /// The chance that --sprt decides for ELO0 when ELO1 is true
    #[arg(long, env = "SIMULATE_BETA", default_value_t = 0.05)]
    pub beta: f64,

    /// Print the session and its report as JSON, in place of the table
    #[arg(long, env = "SIMULATE_JSON")]
    pub json: bool,

    /// The server to use [default: one inside this process]
    #[arg(long, env = "SIMULATE_URL")]
    pub url: Option<String>,

    /// Keep the games here, where `simulate serve` can show them [default: a temporary folder]
    #[arg(long, env = "SIMULATE_EVAL_DATA_DIR", value_name = "DIR", conflicts_with = "url")]
    pub data_dir: Option<PathBuf>,

    /// Carry on with this session. Give the same game and agents again
    #[arg(long, env = "SIMULATE_RESUME", value_name = "SESSION")]
    pub resume: Option<String>,

    #[command(flatten)]
    pub engines: EngineSettings,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Engines")]
pub struct EngineSettings {
    /// Matches played at once, each with engines of its own [default: one for each core]
    #[arg(long, env = "SIMULATE_CONCURRENCY")]
    pub concurrency: Option<NonZeroUsize>,

    /// How long a UCI engine thinks about a move
    #[arg(long, env = "SIMULATE_MOVE_TIME", value_name = "TIME", default_value = "50ms")]
    #[arg(value_parser = humantime::parse_duration)]
    pub move_time: Duration,

    /// In place of --move-time: the nodes that a UCI engine searches, which makes its games repeatable
    #[arg(long, env = "SIMULATE_NODES", conflicts_with = "depth")]
    pub nodes: Option<NonZeroUsize>,

    /// In place of --move-time: the depth to which a UCI engine searches
    #[arg(long, env = "SIMULATE_DEPTH")]
    pub depth: Option<NonZeroUsize>,

    /// For every UCI engine, such as Hash=64, or for one, such as 'v7:Skill Level=5' for the agent named v7
    #[arg(long = "uci-option", value_name = "[AGENT:]NAME=VALUE")]
    pub uci_options: Vec<String>,

    /// How long past its move time an engine may stay silent before it forfeits
    #[arg(long, env = "SIMULATE_ENGINE_TIMEOUT", value_name = "TIME", default_value = "30s")]
    #[arg(value_parser = humantime::parse_duration)]
    pub engine_timeout: Duration,
}

fn bounds(text: &str) -> Result<(f64, f64), &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let pair = text.split_once(',').and_then(|(low, high)| number(low).zip(number(high)));
    pair.ok_or("expected two numbers, such as 0,5")
}

impl Eval {
    pub fn create_session(&self) -> Result<Value> {
        let read = |path| openings::read(path, self.game, &self.config, self.opening_plies, self.matches());
        let openings = self.openings.as_deref().map(read).transpose()?;
        let stop = self.sprt.map(
            |(elo0, elo1)| json!({"type": "sprt", "elo0": elo0, "elo1": elo1, "alpha": self.alpha, "beta": self.beta}),
        );
        Ok(json!({
            "op": "create_session",
            "game": self.game.name,
            "agents": self.names(),
            "matches": self.matches(),
            "config": self.config,
            "duplicate": !self.no_duplicate,
            "seed": self.seed,
            "opening_plies": self.opening_plies.filter(|_| openings.is_none()),
            "openings": openings,
            "stop": stop,
        }))
    }

    pub fn matches(&self) -> usize {
        self.matches.unwrap_or(100_usize.next_multiple_of(self.agents.len()))
    }

    pub fn has_engines(&self) -> bool {
        self.agents.iter().any(|agent| agent.program.is_some())
    }

    pub fn names(&self) -> Vec<&str> {
        self.agents.iter().map(|agent| agent.name.as_str()).collect()
    }
}
