//! A run of a vector's games: the unit that one thread steps, and that is stored.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::episode::{Episode, Live, Recorded, Source, read_number, write_number};
use super::{Frame, Halt, Rules, Transition};
use crate::prefetch::{prefetch, prefetch_end};
use crate::tensors::Stage;
use crate::{Action, MAX_SEATS};

/// Stored steps have one record for each block, so this never changes.
pub const BLOCK_GAMES: usize = 128;

/// How many games ahead of play prefetching begins.
const LEAD: usize = 9;

pub struct Block {
    episodes: Vec<Episode>,
    pub frame: Frame,
    pub transition: Transition,
}

/// This is a stored format. It holds no finished episode, so its size does not grow with a vector's age.
#[derive(Serialize, Deserialize)]
pub struct SavedBlock {
    /// For each game: its episode's number, the length of its moves in bytes, and the moves.
    #[serde(with = "serde_bytes")]
    episodes: Vec<u8>,
    transition: Transition,
}

impl Block {
    /// The games at `places`, each in its first episode.
    pub fn new(rules: &Rules, places: Range<usize>, out_of_time: &dyn Fn() -> bool) -> Result<Self, Halt> {
        let mut block = Self::of(places.map(|place| Episode::new(rules, place, 0)).collect());
        block.open(rules, out_of_time)?;
        Ok(block)
    }

    fn of(episodes: Vec<Episode>) -> Self {
        let frame = Frame { seats: vec![0; episodes.len()], ..Frame::default() };
        Self { episodes, frame, transition: Transition::default() }
    }

    /// Abandons every episode for its game's next.
    pub fn reset(&mut self, rules: &Rules, out_of_time: &dyn Fn() -> bool) -> Result<(), Halt> {
        self.episodes.iter_mut().for_each(|episode| episode.restart(rules));
        self.open(rules, out_of_time)
    }

    fn open(&mut self, rules: &Rules, out_of_time: &dyn Fn() -> bool) -> Result<(), Halt> {
        let mut source = Live { indices: [].iter(), out_of_time, record: Vec::new() };
        source.may_go_on()?;
        self.transition.clear(self.episodes.len(), rules.seats);
        for (row, episode) in self.episodes.iter_mut().enumerate() {
            episode.open(rules, &mut source, |game| self.transition.pay_skipped(row, &game.returns()))?;
        }
        self.show(rules);
        Ok(())
    }

    /// Plays one legal index in each game. Returns every move made, for [`replay`](Self::replay).
    pub fn step(
        &mut self,
        rules: &Rules,
        indices: &[u16],
        out_of_time: &dyn Fn() -> bool,
    ) -> Result<Vec<u8>, Halt> {
        let mut source =
            Live { indices: indices.iter(), out_of_time, record: Vec::with_capacity(2 * BLOCK_GAMES) };
        self.advance(rules, &mut source, indices)?;
        Ok(source.record)
    }

    pub fn replay(&mut self, rules: &Rules, record: &[u8]) {
        self.advance(rules, &mut Recorded(record), &[])
            .expect("a step is recorded only when it has succeeded");
    }

    /// `indices` only say what to prefetch.
    fn advance(&mut self, rules: &Rules, source: &mut impl Source, indices: &[u16]) -> Result<(), Halt> {
        let Self { episodes, frame, transition } = self;
        transition.clear(episodes.len(), rules.seats);
        frame.clear();
        prefetch(episodes.as_slice());
        (0..LEAD).for_each(|front| prefetch_games(episodes, indices, front));
        for row in 0..episodes.len() {
            prefetch_games(episodes, indices, row + LEAD);
            let episode = &mut episodes[row];
            let before = rules.pays_early.then(|| episode.game.returns());
            let action = source.next_move(rules, episode, None)?;
            episode.apply(action);
            let goes_on = episode.reach_caller(rules, source)?;
            if !goes_on || rules.pays_early {
                transition.pay(row, before.as_deref().unwrap_or(&[0.0; MAX_SEATS]), &episode.game.returns());
            }
            if !goes_on {
                let cut_short = episode.game.current_player().is_some() || episode.game.hit_move_limit();
                (transition.terminated[row], transition.truncated[row]) =
                    ((!cut_short).into(), cut_short.into());
                episode.game.observe(frame.seats[row].into(), &mut transition.finals);
                episode.restart(rules);
                episode.open(rules, source, |game| transition.pay_skipped(row, &game.returns()))?;
            }
            frame.show(row, &*episode.game, &rules.layout);
        }
        Ok(())
    }

    fn show(&mut self, rules: &Rules) {
        self.frame.clear();
        for (row, episode) in self.episodes.iter().enumerate() {
            self.frame.show(row, &*episode.game, &rules.layout);
        }
    }

    pub fn save(&self) -> SavedBlock {
        let mut episodes =
            Vec::with_capacity(self.episodes.iter().map(|episode| episode.moves.len() + 8).sum());
        for episode in &self.episodes {
            write_number(episode.number, &mut episodes);
            write_number(episode.moves.len() as u64, &mut episodes);
            episodes.extend_from_slice(&episode.moves);
        }
        SavedBlock { episodes, transition: self.transition.clone() }
    }

    pub fn restore(rules: &Rules, places: Range<usize>, saved: SavedBlock) -> Self {
        let mut rest = saved.episodes.as_slice();
        let restored = places.map(|place| {
            let mut episode = Episode::new(rules, place, read_number(&mut rest));
            let length = read_number(&mut rest) as usize;
            let mut moves;
            (moves, rest) = rest.split_at(length);
            while !moves.is_empty() {
                episode.apply(Action(read_number(&mut moves)));
            }
            episode
        });
        let mut block = Self { transition: saved.transition, ..Self::of(restored.collect()) };
        block.show(rules);
        block
    }
}

/// Moves the pipeline on: the game at `front` enters it, and those nearer to being played reach later stages.
#[inline]
fn prefetch_games(episodes: &[Episode], indices: &[u16], front: usize) {
    episodes.get(front + LEAD).into_iter().for_each(prefetch);
    for (stage, behind) in [(Stage::Own, 0), (Stage::Near, LEAD / 3), (Stage::Far, 2 * LEAD / 3)] {
        let row = front.wrapping_sub(behind);
        if let Some(episode) = episodes.get(row) {
            episode.game.prefetch(stage, indices.get(row).map_or(0, |index| usize::from(*index)));
            if stage == Stage::Own {
                prefetch_end(&episode.moves);
            }
        }
    }
}
