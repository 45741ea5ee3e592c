//! An episode as it was played, and all that re-simulating it gives: proof, and rows of data.

use serde::{Deserialize, Serialize};

use super::messages::by_agent;
use super::{AGENTS, Action, Actions, Episode, MAX_FIGHTERS, Ring, Settings, Standing, StateHash, VERSION};
use crate::json::Json;

/// The agents' actions, and the hash of the state that they led to. The house bot's follow from its seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    pub actions: Actions,
    pub hash: StateHash,
}

impl Turn {
    pub fn seats(&self) -> impl Iterator<Item = usize> + Clone {
        (0..MAX_FIGHTERS).filter(|seat| self.actions[*seat].is_some())
    }

    /// Each seat that acted, with its action.
    pub fn decisions(&self) -> impl Iterator<Item = (usize, Action)> {
        self.actions.into_iter().enumerate().filter_map(|(seat, action)| Some((seat, action?)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub settings: Settings,
    pub turns: Vec<Turn>,
}

/// The first place where a record departs from the rules. Turns count from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("turn {turn} differs: {reason}")]
pub struct Difference {
    pub turn: u32,
    pub reason: String,
}

/// One agent's turn: what it saw, what it did, and what came of it.
pub struct Row {
    /// The state before the turn.
    pub seen: Episode,
    pub seat: usize,
    pub action: Action,
    pub standing: Standing,
    pub hash: StateHash,
}

impl Row {
    pub fn write_fields(&self, out: &mut Vec<u8>) {
        out.raw(r#""turn":"#).int(self.seen.turn).raw(r#","agent":"#).word(AGENTS[self.seat]);
        self.seen.write_observation(out.raw(r#","observation":"#), self.seat);
        self.action.write(out.raw(r#","action":"#));
        out.raw(r#","reward":"#).int(self.standing.reward);
        out.raw(r#","terminated":"#).bool(self.standing.terminated);
        out.raw(r#","truncated":"#).bool(self.standing.truncated);
        self.hash.write(out.raw(r#","stateHash":"#));
    }
}

impl Episode {
    /// Plays a recorded turn, which may have been tampered with.
    pub(super) fn repeat(&mut self, turn: &Turn, watch: impl FnMut(&Ring)) -> Result<(), Difference> {
        let number = self.turn;
        let differs = |reason| Err(Difference { turn: number, reason });
        if self.is_over() {
            return differs("the episode had ended before it".to_owned());
        }
        if let Some(seat) = self.misfit(&turn.actions) {
            let fault =
                if turn.actions[seat].is_some() { "an action, but does not act" } else { "no action" };
            return differs(format!("{} has {fault}", AGENTS[seat]));
        }
        self.step_watched(&turn.actions, watch);
        match self.hash() {
            hash if hash == turn.hash => Ok(()),
            hash => differs(format!("its stateHash is {}, but its actions give {hash}", turn.hash)),
        }
    }
}

impl Record {
    /// Plays it again, comparing every hash, and returns where it ends.
    pub fn verify(&self) -> Result<Episode, Difference> {
        let mut episode = Episode::new(self.settings);
        self.turns.iter().try_for_each(|turn| episode.repeat(turn, |_| {}))?;
        Ok(episode)
    }

    /// The hash that it claims for its last state.
    pub fn last_hash(&self) -> StateHash {
        self.turns.last().map_or_else(|| Episode::new(self.settings).hash(), |turn| turn.hash)
    }

    pub fn decision_count(&self) -> usize {
        self.turns.iter().map(|turn| turn.seats().count()).sum()
    }

    /// Its rows, by turn and then by seat. It must have been recorded from real play.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let mut episode = Episode::new(self.settings);
        self.turns.iter().flat_map(move |turn| {
            let before = episode.clone();
            episode.step(&turn.actions);
            let row = |(seat, action)| Row {
                seen: before.clone(),
                seat,
                action,
                standing: episode.standing(seat),
                hash: turn.hash,
            };
            turn.decisions().map(row).collect::<Vec<_>>()
        })
    }

    /// The fields `replay` and `stateHash`.
    pub fn write_replay(&self, out: &mut Vec<u8>) {
        self.settings.write_fields(out.raw(r#""replay":{"version":"#).int(VERSION).raw(","));
        out.raw(r#","turns":"#).array(&self.turns, |out, turn| {
            by_agent(out.raw(r#"{"actions":"#), turn.seats(), |out, seat| {
                turn.actions[seat].into_iter().for_each(|action| action.write(out));
                out
            });
            turn.hash.write(out.raw(r#","stateHash":"#));
            out.raw("}");
        });
        self.last_hash().write(out.raw(r#"},"stateHash":"#));
    }
}
