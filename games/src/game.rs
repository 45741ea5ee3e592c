//! The contract that every game keeps.

use std::any::Any;

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use crate::bots::Bot;
use crate::config::{Config, ConfigError, ConfigOption};
use crate::playouts::Playouts;
use crate::rng::{Rng, Seed};

pub const MAX_SEATS: usize = 9;

pub type Seat = usize;

/// Each seat's running total.
pub type Returns = ArrayVec<f64, MAX_SEATS>;

/// A checked move, in its game's own numbering. Matches are stored as these numbers, so a released
/// numbering never changes, and small numbers store in fewer bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Action(pub u64);

/// Why an action was refused and, where that helps, what would be accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct IllegalAction(pub String);

/// Whose hidden cards an observation shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Current,
    Seat(Seat),
    All,
    Public,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub winner: Option<Seat>,
    pub reason: &'static str,
}

impl Outcome {
    /// The returns of a two-seat game that pays +1 and -1 at its end.
    pub fn board_returns(outcome: Option<Self>) -> Returns {
        let returns = match outcome.and_then(|outcome| outcome.winner) {
            Some(0) => [1.0, -1.0],
            Some(_) => [-1.0, 1.0],
            None => [0.0, 0.0],
        };
        returns.into_iter().collect()
    }
}

/// Why a seat lost its turn without moving. This is a stored format: add variants at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Forfeit {
    IllegalActions,
    Timeout,
    Crash,
    Abandoned,
}

impl Forfeit {
    pub const ALL: [Self; 4] = [Self::IllegalActions, Self::Timeout, Self::Crash, Self::Abandoned];

    pub fn reason(self) -> &'static str {
        ["illegal_actions", "timeout", "crash", "abandoned"][self as usize]
    }
}

impl GameType {
    /// Every value of `result.reason`, forfeits included.
    pub fn all_reasons(&self) -> Vec<&'static str> {
        [self.reasons, &Forfeit::ALL.map(Forfeit::reason)].concat()
    }
}

/// Sets up a game. `agents` is the number of agents named for it, if any were.
pub type Start = fn(&Config, agents: Option<usize>, &Seed) -> Result<Box<dyn Game>, ConfigError>;

/// One kind of game: how to start it, and what `/v1/games` says of it.
#[derive(Debug, Serialize)]
pub struct GameType {
    pub name: &'static str,
    pub title: &'static str,
    /// Stored with each match. It changes only when the same moves would give another game.
    pub version: u32,
    pub min_players: usize,
    pub max_players: usize,
    pub hidden_information: bool,
    pub rules: &'static str,
    pub action_format: &'static str,
    /// The values of `result.reason` that the rules give, which leaves out forfeits.
    /// Sessions store places in this list, so add new ones at the end.
    pub reasons: &'static [&'static str],
    #[serde(serialize_with = "crate::config::serialize_options")]
    pub config: &'static [ConfigOption],
    #[serde(serialize_with = "crate::tensors::serialize_with_defaults")]
    pub tensors: &'static crate::tensors::Encoding,
    #[serde(skip)]
    pub start: Start,
    #[serde(skip)]
    pub bots: &'static [Bot],
}

/// A game in progress. The same config, seed and actions always give the same game.
///
/// The `write_*` methods append compact JSON to `out` without allocating.
pub trait Game: Any + Playouts + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn Game>;

    fn num_players(&self) -> usize;

    /// The seat to act. `None` exactly when there is an [`outcome`](Self::outcome).
    fn current_player(&self) -> Option<Seat>;

    fn outcome(&self) -> Option<Outcome>;

    /// Always sums to zero.
    fn returns(&self) -> Returns;

    /// Reads an action as people type it, and checks that the seat to act may take it. Any text is safe.
    /// The game must not be over.
    fn parse_action(&self, text: &str) -> Result<Action, IllegalAction>;

    /// Plays an action that was checked in, or drawn for, this very position.
    fn apply(&mut self, action: Action);

    /// The seat to act gives up: it loses a board game, and folds a poker hand. Returns whether that is a ply.
    /// The game must not be over.
    fn forfeit(&mut self, why: Forfeit) -> bool;

    /// The move of a rollout. Seeds replay it for ever, so its use of `rng` never changes.
    /// The game must not be over.
    fn random_action(&self, rng: &mut Rng) -> Action;

    /// Writes the canonical spelling, without quotes. It needs no escaping, does not depend on the
    /// position, and parses back to `action` where that was legal.
    fn write_action(&self, action: Action, out: &mut Vec<u8>);

    /// Writes the `legal_actions` array: empty once the game is over, and never with `resign`.
    fn write_legal_actions(&self, out: &mut Vec<u8>);

    /// Writes the `observation` object. A seat in `view` is below [`num_players`](Self::num_players).
    fn write_observation(&self, view: View, out: &mut Vec<u8>);

    /// Writes the fields that a finished game's `result` has after `winner` and `reason`, each led by a comma.
    fn write_result_fields(&self, _out: &mut Vec<u8>) {}

    /// Writes the `history` array and returns true, in a game whose history is not its list of moves.
    fn write_history(&self, _view: View, _out: &mut Vec<u8>) -> bool {
        false
    }

    /// Replaces every card that has not been dealt yet, those of later hands too.
    fn reshuffle(&mut self, _seed: &Seed) {}

    /// Replaces every card that `seat` has not seen. Games that look alike to it become the same game.
    fn resample(&mut self, _seat: Seat, _seed: &Seed) {}
}
