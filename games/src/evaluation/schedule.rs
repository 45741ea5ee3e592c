//! Which agent sits where in each match of a session, and how that match begins.

use serde::{Deserialize, Serialize};

use super::{Draw, Openings};
use crate::{GameType, Play, Seat, Seed, Setup};

/// This is a stored format, and a seed replays its schedule for ever.
#[derive(Clone, Serialize, Deserialize)]
pub struct Schedule {
    /// Every match's, but for the seed: each deal's is derived from this one.
    pub setup: Setup,
    pub agents: Vec<String>,
    pub matches: usize,
    pub duplicate: bool,
    pub openings: Openings,
}

impl Schedule {
    pub fn game_type(&self) -> &'static GameType {
        crate::find(&self.setup.game).expect("a schedule is made from a game that has started")
    }

    /// The matches that share a deal, and so count as one sample.
    pub fn group_size(&self) -> usize {
        if self.duplicate { self.agents.len() } else { 1 }
    }

    pub fn deal(&self, index: usize) -> usize {
        index / self.group_size()
    }

    pub fn rotation(&self, index: usize) -> usize {
        index % self.agents.len()
    }

    /// `agent` is a place in `agents`.
    pub fn seat_of(&self, agent: usize, index: usize) -> Seat {
        (agent + self.agents.len() - self.rotation(index)) % self.agents.len()
    }

    pub fn agent_in(&self, seat: Seat, index: usize) -> usize {
        (seat + index) % self.agents.len()
    }

    /// The agents of a match, in seat order.
    pub fn seating(&self, index: usize) -> impl Iterator<Item = &String> {
        (0..self.agents.len()).map(move |seat| &self.agents[self.agent_in(seat, index)])
    }

    /// The random opening that must be given to [`Openings::add`] before this match can start, if there is one.
    /// Matches start in order.
    pub fn missing_opening(&self, index: usize) -> Option<Draw> {
        self.openings.draw(self.deal(index), &self.setup)
    }

    /// The match as the agents first see it.
    pub fn start(&self, index: usize) -> Play {
        let deal = self.deal(index);
        self.openings.open(deal, &self.setup, self.setup.seed.derive(b"deal", deal as u64))
    }

    /// It does not follow from the match's own seed, so a fork cannot foretell a bot.
    pub fn bot_seed(&self, index: usize) -> Seed {
        self.setup.seed.derive(b"bots", self.deal(index) as u64)
    }
}
