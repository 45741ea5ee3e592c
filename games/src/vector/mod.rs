//! Many games of one kind side by side, each starting again when it ends.
//!
//! A vector is a list of [`Block`]s. They share nothing, so any number of threads gives the same results.

mod block;
mod episode;
mod frame;

pub use self::block::{BLOCK_GAMES, Block, SavedBlock};
pub use self::frame::{Frame, LegalRow, Transition};
use crate::bots::{self, Bot};
use crate::config::{Config, ConfigError};
use crate::tensors::{Encoded, Layout};
use crate::{GameType, Seed};

/// The seeds of episodes are spaced by this, so it never changes.
pub const MAX_GAMES: usize = 1 << 16;

/// Board games end by then anyway. In poker it bounds a game's memory, and the time to restore it.
pub const MAX_EPISODE_MOVES: u16 = 2000;

/// Episodes in a row that may end before the caller has a move.
pub const MAX_SKIPPED_EPISODES: usize = 1000;

/// Why a block stopped half way. It must not be used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    OutOfTime,
    /// Episode after episode ended before the caller had a move.
    NeverToMove,
}

/// What all the games of a vector have in common.
pub struct Rules {
    pub game_type: &'static GameType,
    pub layout: Layout,
    pub seats: usize,
    pub seed: Seed,
    pays_early: bool,
    config: Config,
    named_agents: Option<usize>,
    /// By seat. The caller plays the others.
    bots: Vec<Option<&'static Bot>>,
}

impl Rules {
    pub fn new(
        game_type: &'static GameType,
        config: Config,
        agents: Option<&[String]>,
        seed: Seed,
    ) -> Result<Self, ConfigError> {
        let named_agents = agents.map(<[String]>::len);
        let sample = (game_type.tensors.start)(&config, named_agents, &seed)?;
        let seats = sample.num_players();
        let bots = (0..seats).map(|seat| bots::find(game_type, agents?.get(seat)?)).collect();
        let (layout, pays_early) = (sample.layout(), sample.pays_early());
        Ok(Self { game_type, layout, seats, seed, pays_early, config, named_agents, bots })
    }

    pub fn has_seat_for_caller(&self) -> bool {
        self.bots.iter().any(Option::is_none)
    }

    /// Users are told this sum, so that they can play any episode as a match. The factor is 2^64 over the golden
    /// ratio, which keeps the episodes of neighbouring seeds far apart.
    fn seed_of(&self, game: usize, episode: u64) -> Seed {
        let mut seed = self.seed;
        let low: &mut [u8; 8] = seed.0.first_chunk_mut().expect("a seed has 32 bytes");
        let offset = episode.wrapping_mul(MAX_GAMES as u64) + game as u64;
        *low =
            u64::from_le_bytes(*low).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(offset).to_le_bytes();
        seed
    }

    fn start(&self, game: usize, episode: u64) -> Box<dyn Encoded> {
        (self.game_type.tensors.start)(&self.config, self.named_agents, &self.seed_of(game, episode))
            .expect("these options have started a game before")
    }
}
