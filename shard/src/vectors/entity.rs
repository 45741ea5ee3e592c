//! A vector: its games, how it moves, and how it is stored.

use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use simulate_common::api::matches::find_game;
use simulate_common::api::vectors::CreateVector;
use simulate_common::api::{ApiError, Code};
use simulate_games::vector::{BLOCK_GAMES, Block, Halt, Rules, SavedBlock};
use simulate_games::{Play, Seed, Setup};

use super::threads;
use crate::entity::{Entity, Journal, RestoreError};
use crate::settings::ShardSettings;
use crate::txn::Context;

pub struct Vector {
    pub about: About,
    pub rules: Rules,
    pub blocks: Vec<Block>,
}

/// A vector that has been checked, and has no games yet.
pub struct Plan {
    about: About,
    rules: Rules,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct About {
    setup: Setup,
    /// The options that may be shown, as JSON.
    pub config_echo: String,
    pub count: usize,
    pub agents: Option<Vec<String>>,
    /// Only a seed that the user chose.
    pub seed: Option<u64>,
    /// Resets count too. It never goes back, so a late copy of a request cannot apply again.
    pub step: u64,
    last: Option<Fingerprint>,
    pub created_at: u64,
    pub updated_at: u64,
}

pub enum Request {
    /// Two little-endian bytes for each game.
    Step(Bytes),
    Reset(Option<u64>),
}

/// Tells a repeat of the last request from a mistake. This is a stored format.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fingerprint {
    Step { crc: u32 },
    Reset { seed: Option<u64> },
}

#[derive(Serialize, Deserialize)]
pub enum SavedVector {
    First { about: About, blocks: Vec<SavedBlock> },
}

#[derive(Serialize, Deserialize)]
pub enum VectorChange {
    /// With each block's moves.
    Stepped { at: u64, request: Fingerprint, moves: Vec<Bytes> },
}

impl Request {
    fn fingerprint(&self) -> Fingerprint {
        match self {
            Self::Step(actions) => Fingerprint::Step { crc: crc32fast::hash(actions) },
            Self::Reset(seed) => Fingerprint::Reset { seed: *seed },
        }
    }
}

impl Plan {
    pub fn new(request: CreateVector, server_seed: Seed, context: &Context) -> Result<Self, ApiError> {
        let CreateVector { game, config, count, seed, agents } = request;
        let most = context.shard.settings.max_vector_games;
        if !(1..=u64::from(most)).contains(&count.0) {
            return Err(ApiError::invalid(format!("count must be from 1 to {most}, not {}", count.0)));
        }
        let (config, seed) = (config.unwrap_or_default(), seed.map(|seed| seed.0));
        let named = agents.as_ref().map(Vec::len);
        let play = Play::new(find_game(&game)?, &config, named, seed.map_or(server_seed, Seed::from))?;
        let seats = play.game().num_players();
        if let Some(named) = named.filter(|named| *named != seats) {
            return Err(ApiError::invalid(format!(
                "agents needs one name for each of {seats} seats, but has {named}"
            )));
        }
        let rules = Rules::new(play.game_type(), config, agents.as_deref(), play.setup().seed)?;
        if !rules.has_seat_for_caller() {
            return Err(ApiError::invalid("agents: bots hold every seat; leave at least one for yourself"));
        }
        let about = About {
            setup: play.setup().clone(),
            config_echo: play.config_echo().to_owned(),
            count: count.0 as usize,
            agents,
            seed,
            step: 0,
            last: None,
            created_at: context.now_ms,
            updated_at: context.now_ms,
        };
        Ok(Self { about, rules })
    }

    pub fn memory_bytes(&self) -> u64 {
        (self.about.count * self.rules.layout.memory_bytes) as u64
    }
}

impl About {
    /// The games of each block.
    fn places(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let count = self.count;
        (0..count).step_by(BLOCK_GAMES).map(move |first| first..count.min(first + BLOCK_GAMES))
    }

    fn note(&mut self, request: Fingerprint, at: u64) {
        self.step += 1;
        self.last = Some(request);
        self.updated_at = self.updated_at.max(at);
    }
}

impl Vector {
    pub fn start(Plan { about, rules }: Plan, context: &Context) -> Result<Self, Halt> {
        let mut vector = Self { about, rules, blocks: Vec::new() };
        vector.build(context).map(|()| vector)
    }

    fn build(&mut self, context: &Context) -> Result<(), Halt> {
        // The old games go first, so that memory never holds both.
        self.blocks.clear();
        let new = |places| Block::new(&self.rules, places, &|| context.out_of_time());
        self.blocks = threads::map(self.about.places(), new).into_iter().collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Whether `request` is the last one again. Fails if it is neither that nor the next.
    pub fn is_repeat(&self, request: &Request, expect_step: Option<u64>) -> Result<bool, ApiError> {
        let step = self.about.step;
        let Some(expected) = expect_step.filter(|expected| *expected != step) else { return Ok(false) };
        let is_last = step.checked_sub(1) == Some(expected);
        if is_last && self.about.last == Some(request.fingerprint()) {
            return Ok(true);
        }
        let why = if is_last { ", where it was given another request than this" } else { "" };
        Err(Code::StepMismatch.because(format!("the vector is at step {step}, not {expected}{why}")))
    }

    /// A refusal changes nothing. After a [`Halt`] the vector is half changed, and must be thrown away.
    pub fn run(
        &mut self,
        request: &Request,
        journal: &mut Journal<Self>,
        context: &Context,
    ) -> Result<Result<(), Halt>, ApiError> {
        let (fingerprint, at) = (request.fingerprint(), context.now_ms);
        let outcome = match request {
            Request::Step(actions) => {
                let indices: Vec<_> = actions.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
                self.check(&indices)?;
                let moves = self.step(&indices, context);
                if moves.is_ok() {
                    journal.count_steps(self.rules.game_type.name, indices.len() as u64);
                }
                moves.map(|moves| journal.append(&VectorChange::Stepped { at, request: fingerprint, moves }))
            }
            Request::Reset(seed) => self.reset(*seed, context).map(|()| journal.rewrite()),
        };
        Ok(outcome.map(|()| self.about.note(fingerprint, at)))
    }

    fn check(&self, indices: &[u16]) -> Result<(), ApiError> {
        let (count, given) = (self.about.count, indices.len());
        if given != count {
            return Err(ApiError::invalid(format!(
                "actions needs one index for each of {count} games, but has {given}"
            )));
        }
        let mut games = indices.iter().enumerate();
        for block in &self.blocks {
            for (legal, (game, index)) in block.frame.legal_rows(&self.rules.layout).zip(&mut games) {
                if !legal.contains(*index) {
                    return Err(Code::IllegalAction.because(format!(
                        "game {game}: action {index} is not legal, so no game moved; its legal actions are {:?}",
                        legal.indices()
                    )));
                }
            }
        }
        Ok(())
    }

    fn step(&mut self, indices: &[u16], context: &Context) -> Result<Vec<Bytes>, Halt> {
        let shares = self.blocks.iter_mut().zip(indices.chunks(BLOCK_GAMES));
        let moves = threads::map(shares, |(block, indices)| {
            block.step(&self.rules, indices, &|| context.out_of_time())
        });
        moves.into_iter().map(|moves| moves.map(Bytes::from)).collect()
    }

    fn reset(&mut self, seed: Option<u64>, context: &Context) -> Result<(), Halt> {
        if let Some(seed) = seed {
            (self.about.seed, self.about.setup.seed, self.rules.seed) =
                (Some(seed), seed.into(), seed.into());
            return self.build(context);
        }
        let reset = |block: &mut Block| block.reset(&self.rules, &|| context.out_of_time());
        threads::map(self.blocks.iter_mut(), reset).into_iter().collect()
    }
}

impl Entity for Vector {
    type Saved = SavedVector;
    type Change = VectorChange;

    fn save(&self) -> SavedVector {
        SavedVector::First {
            about: self.about.clone(),
            blocks: self.blocks.iter().map(Block::save).collect(),
        }
    }

    fn restore(SavedVector::First { about, blocks }: SavedVector) -> Result<Self, RestoreError> {
        let (game_type, setup) = (Play::restore(&about.setup)?.game_type(), &about.setup);
        let rules =
            Rules::new(game_type, serde_json::from_str(&setup.config)?, about.agents.as_deref(), setup.seed)?;
        let blocks =
            threads::map(about.places().zip(blocks), |(places, saved)| Block::restore(&rules, places, saved));
        Ok(Self { about, rules, blocks })
    }

    fn replay(&mut self, VectorChange::Stepped { at, request, moves }: VectorChange) {
        threads::map(self.blocks.iter_mut().zip(moves), |(block, moves)| block.replay(&self.rules, &moves));
        self.about.note(request, at);
    }

    fn lifetime(&self, settings: &ShardSettings) -> Option<Duration> {
        Some(settings.vector_ttl.min(settings.match_ttl))
    }

    fn weight(&self) -> u64 {
        self.about.count as u64
    }
}
