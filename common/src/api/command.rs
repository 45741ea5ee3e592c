//! What a gateway asks of a shard.

use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize, Serializer};
use simulate_games::Seed;

use super::arena::ArenaCommand;
use super::exports::ExportCommand;
use super::matches::MatchCommand;
use super::research::ResearchCommand;
use super::search::Peek;
use super::sessions::SessionCommand;
use super::{Budgets, Id};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    Arena(ArenaCommand),
    Export(ExportCommand),
    Match(MatchCommand),
    Peek(Box<Peek>),
    Reply(ReplyCommand),
    Vector(super::vectors::VectorCommand),
    Research(ResearchCommand),
    Session(SessionCommand),
}

/// The two halves of `Idempotency-Key`. The fingerprint tells one request from another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ReplyCommand {
    Find { fingerprint: [u8; 32] },
    Save { fingerprint: [u8; 32], reply: Bytes },
}

/// What a command may take from one of the request's budgets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steps {
    Free,
    /// It starts only if all of them fit.
    Submitted(u64),
    AtMost(u64),
}

impl Command {
    pub fn demands(&self) -> Budgets<Steps> {
        match self {
            Self::Peek(peek) => peek.demands(),
            Self::Match(_) | Self::Session(_) => Budgets {
                steps: self.steps(),
                result_bytes: Steps::AtMost(u64::MAX),
                ..Budgets::all(Steps::Free)
            },
            _ => Budgets { steps: self.steps(), ..Budgets::all(Steps::Free) },
        }
    }

    pub fn steps(&self) -> Steps {
        match self {
            Self::Match(command) => command.steps(),
            _ => Steps::Free,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Operation {
    /// Its place in the request.
    pub index: usize,
    /// What it works on, which decides its shard and its lock.
    pub id: Id,
    /// The id of what it makes: `id` itself for a create, or a neighbour of it for a fork.
    pub makes: Option<Id>,
    pub command: Command,
}

/// As a list, since the names would cost more than the rest of a move. Add no field: commands are what can grow.
impl Serialize for Operation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.index, self.id, self.makes, &self.command).serialize(serializer)
    }
}

impl Operation {
    pub fn on(id: Id, command: Command) -> Self {
        Self { index: 0, id, makes: None, command }
    }

    pub fn creating(id: Id, command: Command) -> Self {
        Self { makes: Some(id), ..Self::on(id, command) }
    }

    /// The ids that it needs locked.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        [self.id].into_iter().chain(self.makes.filter(|made| *made != self.id))
    }
}

/// How results are written. A JSON result is the fields of an object, without its braces.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Format {
    pub observation: bool,
    pub legal_actions: bool,
    /// For an endpoint of its own, which gives a bare state where a batch gives `"state": {...}`.
    pub single: bool,
}

impl Format {
    pub const SINGLE: Self = Self { observation: true, legal_actions: true, single: true };
}

/// One shard's share of a request. Gateways send references to their operations.
#[derive(Debug, Serialize, Deserialize)]
pub struct Work<O = Operation> {
    pub operations: Vec<O>,
    pub atomic: bool,
    pub format: Format,
    /// The source of every seed that the request leaves to the server, so that a second run repeats the first.
    pub entropy: Seed,
    pub budgets: Budgets,
    pub time_limit: Duration,
}

impl Work<&Operation> {
    pub fn encode(&self) -> Bytes {
        const USUAL_BYTES: usize = 64;
        let mut bytes = Vec::with_capacity((self.operations.len() + 4) * USUAL_BYTES);
        rmp_serde::encode::write_named(&mut bytes, self).expect("commands are plain data");
        bytes.into()
    }
}

impl Work {
    pub fn decode(bytes: &[u8]) -> Result<Self, rmp_serde::decode::Error> {
        rmp_serde::from_slice(bytes)
    }
}
