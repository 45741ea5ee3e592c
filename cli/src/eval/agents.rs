//! Reads `--agent`.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, ensure};
use simulate_common::api::MAX_NAME_CHARS;
use simulate_games::GameType;

/// GNU Go speaks GTP, and plays by our rules, only when told to.
const GNUGO_FLAGS: [&str; 5] =
    ["--mode", "gtp", "--chinese-rules", "--positional-superko", "--capture-all-dead"];

#[derive(Clone, Debug)]
pub struct Agent {
    pub name: String,
    /// `None` for a bot, which the server plays.
    pub program: Option<Program>,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub protocol: Protocol,
    /// Never empty. No shell is involved.
    pub command: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Uci,
    Gtp,
}

impl FromStr for Agent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected = || "expected bot:NAME, uci:COMMAND or gtp:COMMAND".to_owned();
        let text = text.trim();
        let (head, rest) = text.split_once(':').ok_or_else(expected)?;
        let (name, scheme) =
            head.rsplit_once('=').map_or((None, head), |(name, scheme)| (Some(name.trim()), scheme));
        let protocol = match (scheme.trim().to_ascii_lowercase().as_str(), name) {
            ("bot", None) => {
                return Ok(Self { name: format!("bot:{}", rest.trim().to_lowercase()), program: None });
            }
            ("bot", Some(_)) => return Err("a bot cannot be renamed".to_owned()),
            ("uci", _) => Protocol::Uci,
            ("gtp", _) => Protocol::Gtp,
            _ => return Err(expected()),
        };
        // A path with spaces needs no quotes when it stands alone.
        let words = if Path::new(rest).is_file() { Some(vec![rest.to_owned()]) } else { shlex::split(rest) };
        let mut command =
            words.filter(|words| !words.is_empty()).ok_or("the command is empty, or has an open quote")?;
        let program = Path::new(&command[0]).file_name().unwrap_or_default().to_string_lossy().into_owned();
        if protocol == Protocol::Gtp
            && program == "gnugo"
            && !command.iter().any(|word| word.starts_with("--mode"))
        {
            command.splice(1..1, GNUGO_FLAGS.map(String::from));
        }
        // With room for the number that tells two of a kind apart.
        let fits = text.chars().count() + "#9".len() <= MAX_NAME_CHARS;
        let name = name
            .map_or_else(|| if fits { text.to_owned() } else { format!("{scheme}:{program}") }, String::from);
        Ok(Self { name, program: Some(Program { protocol, command }) })
    }
}

/// Checks that each engine can play the game, and numbers agents that have the same name.
pub fn seat(agents: &mut [Agent], game: &GameType) -> Result<()> {
    let given: Vec<_> = agents.iter().map(|agent| agent.name.clone()).collect();
    for (place, agent) in agents.iter_mut().enumerate() {
        if let Some(program) = &agent.program {
            let plays = if program.protocol == Protocol::Uci { "chess" } else { "go" };
            ensure!(plays == game.name, "{} plays {plays}, not {}", agent.name, game.name);
        }
        match given[..place].iter().filter(|earlier| **earlier == agent.name).count() {
            0 => {}
            earlier => agent.name = format!("{}#{}", agent.name, earlier + 1),
        }
    }
    Ok(())
}
