//! Asks a UCI or GTP engine for moves.

use std::time::Duration;

use serde_json::Value;
use simulate_games::json::excerpt;

use super::agents::{Program, Protocol};
use super::process::{Fault, Process};
use super::settings::EngineSettings;

/// All that an engine must be told of a match.
pub struct Position {
    /// The match's id.
    pub id: String,
    pub config: Value,
    pub observation: Value,
    pub moves: Vec<String>,
}

pub struct Engine {
    protocol: Protocol,
    process: Process,
    /// The match that it was last asked about, and how many of its moves it knows.
    known: Option<(String, usize)>,
}

impl Engine {
    pub async fn start(name: &str, program: &Program, settings: &EngineSettings) -> Result<Self, Fault> {
        let mut engine =
            Self { protocol: program.protocol, process: Process::start(&program.command)?, known: None };
        let greeting = async {
            match engine.protocol {
                Protocol::Uci => engine.greet_uci(name, &settings.uci_options).await,
                Protocol::Gtp => engine.gtp("protocol_version").await.map(drop),
            }
        };
        within(settings.engine_timeout, greeting).await?;
        Ok(engine)
    }

    /// After a fault the engine is of no further use.
    pub async fn choose(&mut self, position: &Position, settings: &EngineSettings) -> Result<String, Fault> {
        let known = self.known.take().filter(|(id, _)| *id == position.id).map(|(_, moves)| moves);
        let choice = async {
            match self.protocol {
                Protocol::Uci => self.choose_uci(position, known.is_none(), settings).await,
                Protocol::Gtp => self.choose_gtp(position, known).await,
            }
        };
        let action = within(settings.move_time.saturating_add(settings.engine_timeout), choice).await?;
        self.known = Some((position.id.clone(), position.moves.len() + 1));
        Ok(action)
    }

    async fn greet_uci(&mut self, agent: &str, options: &[String]) -> Result<(), Fault> {
        self.process.send("uci").await?;
        let mut offered = Vec::new();
        loop {
            let line = self.process.line().await?;
            if line == "uciok" {
                break;
            }
            let option = line.strip_prefix("option name ").and_then(|rest| rest.split_once(" type "));
            offered.extend(option.map(|(name, _)| name.to_lowercase()));
        }
        for (name, value) in options.iter().filter_map(|option| option_for(agent, option)) {
            // Engines pass over an unknown option in silence, which would spoil the measurement.
            if !offered.contains(&name.to_lowercase()) {
                return Err(Fault::crash(format!("has no option '{name}'")));
            }
            self.process.send(&format!("setoption name {name} value {value}")).await?;
        }
        self.uci("isready", "readyok").await.map(drop)
    }

    async fn choose_uci(
        &mut self,
        position: &Position,
        is_new: bool,
        limits: &EngineSettings,
    ) -> Result<String, Fault> {
        if is_new {
            self.process.send("ucinewgame").await?;
            self.uci("isready", "readyok").await?;
        }
        let start = position.config["fen"].as_str().map_or("startpos".to_owned(), |fen| format!("fen {fen}"));
        let moves = if position.moves.is_empty() {
            String::new()
        } else {
            format!(" moves {}", position.moves.join(" "))
        };
        self.process.send(&format!("position {start}{moves}")).await?;
        let limit = match (limits.nodes, limits.depth) {
            (Some(nodes), _) => format!("nodes {nodes}"),
            (_, Some(depth)) => format!("depth {depth}"),
            _ => format!("movetime {}", limits.move_time.as_millis().max(1)),
        };
        self.uci(&format!("go {limit}"), "bestmove").await
    }

    /// Sends a command, and returns the second word of the first line that starts with `answer`.
    async fn uci(&mut self, command: &str, answer: &str) -> Result<String, Fault> {
        self.process.send(command).await?;
        loop {
            let line = self.process.line().await?;
            let mut words = line.split_whitespace();
            if words.next() == Some(answer) {
                return Ok(words.next().unwrap_or_default().to_owned());
            }
        }
    }

    async fn choose_gtp(&mut self, position: &Position, known: Option<usize>) -> Result<String, Fault> {
        let colour = |ply: usize| ["black", "white"][ply % 2];
        if known.is_none() {
            self.gtp(&format!("boardsize {}", position.observation["size"])).await?;
            self.gtp("clear_board").await?;
            self.gtp(&format!("komi {}", position.observation["komi"])).await?;
        }
        for (ply, action) in position.moves.iter().enumerate().skip(known.unwrap_or(0)) {
            self.gtp(&format!("play {} {action}", colour(ply))).await?;
        }
        self.gtp(&format!("genmove {}", colour(position.moves.len()))).await
    }

    /// Returns the first line of the response. Other lines, and any chatter, are passed over by the next call.
    async fn gtp(&mut self, command: &str) -> Result<String, Fault> {
        self.process.send(command).await?;
        loop {
            match self.process.line().await?.split_at_checked(1) {
                Some(("=", response)) => return Ok(response.trim().to_owned()),
                Some(("?", why)) => {
                    return Err(Fault::crash(format!("refused '{command}': {}", excerpt(why.trim()))));
                }
                _ => {}
            }
        }
    }
}

/// Splits `[AGENT:]NAME=VALUE`.
pub fn split_option(option: &str) -> Option<(Option<&str>, &str, &str)> {
    let (target, value) = option.split_once('=')?;
    let (agent, name) =
        target.rsplit_once(':').map_or((None, target), |(agent, name)| (Some(agent.trim()), name));
    Some((agent, name.trim(), value.trim()))
}

fn option_for<'a>(agent: &str, option: &'a str) -> Option<(&'a str, &'a str)> {
    let (only, name, value) = split_option(option)?;
    only.is_none_or(|only| only == agent).then_some((name, value))
}

async fn within<T>(limit: Duration, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    let what = format!("did not answer within {}", humantime::format_duration(limit));
    tokio::time::timeout(limit, work).await.unwrap_or(Err(Fault { reason: "timeout", what }))
}
