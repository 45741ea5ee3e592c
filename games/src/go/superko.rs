//! Finds the moves that would bring back an earlier position, without trying each empty point.
//!
//! Positions are filed by their stone counts. Every move that captures nothing leads to the same counts,
//! so one short list answers for all of them, and a hash in it spells the point in question. Captures are
//! looked up one by one, but only where the mover has lost a stone, since a repeat must put one back.
//! Each match of hashes is confirmed stone by stone, so a collision cannot forbid a move.

use super::bitboard::{Bitboard, Point};
use super::board::Board;
use super::position::{Colour, Position};
use crate::prefetch::{prefetch, prefetch_end};
use crate::tensors::Stage;

const BUCKETS: usize = 512;

/// Ends a bucket's list. No game has this many positions.
const END: u16 = u16::MAX;

#[derive(Clone, Copy)]
struct Seen {
    hash: u32,
    /// The position before this one in its bucket.
    older: u16,
    /// How many changes had been made by then.
    changes: u16,
}

/// A stone that came or went.
#[derive(Clone, Copy)]
struct Change {
    colour: Colour,
    point: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    /// The position before the last stone.
    Ko,
    Superko,
}

/// Every position that a stone has made. The empty board is left out: no move can lead to it.
#[derive(Clone)]
pub struct Superko {
    seen: Vec<Seen>,
    changes: Vec<Change>,
    /// Boxed, since a move reads two of them and all the rest of a game.
    newest: Box<[u16; BUCKETS]>,
    /// Where each colour has ever lost a stone.
    lost: [Bitboard; 2],
}

impl Superko {
    pub fn with_capacity(moves: usize) -> Self {
        Self {
            seen: Vec::with_capacity(moves),
            changes: Vec::with_capacity(2 * moves),
            newest: Box::new([END; BUCKETS]),
            lost: Default::default(),
        }
    }

    #[inline]
    pub fn record_capture(&mut self, colour: Colour, point: Point) {
        self.lost[colour as usize].set(point, true);
        self.changes.push(Change { colour, point: point as u16 });
    }

    /// Records a move, after the stones that it captured.
    #[inline]
    pub fn record_move(&mut self, colour: Colour, point: Point, after: &Position) {
        self.changes.push(Change { colour, point: point as u16 });
        let older = std::mem::replace(&mut self.newest[bucket(after.counts)], self.seen.len() as u16);
        self.seen.push(Seen { hash: after.hash, older, changes: self.changes.len() as u16 });
    }

    /// What a stone on a playable point would repeat.
    pub fn repeat(&self, board: &Board, colour: Colour, point: Point) -> Option<Repeat> {
        if !self.lost[colour as usize].contains(point) {
            return None;
        }
        let after = board.position_after(colour, point);
        let (index, _) = self
            .filed_under(after.counts)
            .find(|(_, seen)| seen.hash == after.hash && self.stones_then(board, seen) == after.stones)?;
        Some(if index + 2 == self.seen.len() { Repeat::Ko } else { Repeat::Superko })
    }

    /// The points of `playable` where a stone repeats nothing.
    #[inline]
    pub fn allowed(&self, board: &Board, colour: Colour, mut playable: Bitboard) -> Bitboard {
        let retaken = playable & self.lost[colour as usize];
        if retaken.is_empty() {
            return playable;
        }
        let mut suspects = board.capturing(colour, retaken);
        let mut counts = board.position().counts;
        counts[colour as usize] += 1;
        for (_, seen) in self.filed_under(counts) {
            let point = board.position().stone_towards(colour, seen.hash);
            if let Some(point) = point.filter(|&point| retaken.contains(point)) {
                suspects.set(point, true);
            }
        }
        for point in suspects.points() {
            if self.repeat(board, colour, point).is_some() {
                playable.toggle(point);
            }
        }
        playable
    }

    /// See [`crate::tensors::Encoded::prefetch`]. It expects the move to capture nothing.
    #[inline]
    pub fn prefetch(&self, stage: Stage, mut counts: [u16; 2], colour: Colour) {
        counts[colour as usize] += 1;
        let filed = &self.newest[bucket(counts)];
        counts[colour.other() as usize] += 1;
        let looked_up = &self.newest[bucket(counts)];
        if stage == Stage::Far {
            self.seen.get(usize::from(*looked_up)).into_iter().for_each(prefetch);
        } else {
            prefetch(filed);
            prefetch(looked_up);
            prefetch_end(&self.seen);
            prefetch_end(&self.changes);
        }
    }

    /// Every position with these stone counts, and a few with others.
    #[inline]
    fn filed_under(&self, counts: [u16; 2]) -> impl Iterator<Item = (usize, &Seen)> {
        let entry = |index: u16| self.seen.get(usize::from(index)).map(|seen| (usize::from(index), seen));
        std::iter::successors(entry(self.newest[bucket(counts)]), move |(_, seen)| entry(seen.older))
    }

    fn stones_then(&self, board: &Board, seen: &Seen) -> [Bitboard; 2] {
        let mut stones = board.position().stones;
        for change in &self.changes[seen.changes.into()..] {
            stones[change.colour as usize].toggle(change.point.into());
        }
        stones
    }
}

/// Counts that are near each other fall in different buckets.
#[inline]
fn bucket([black, white]: [u16; 2]) -> usize {
    (usize::from(black) + 38 * usize::from(white)) % BUCKETS
}

#[cfg(test)]
mod tests {
    use super::super::Go;
    use super::*;
    use crate::Game;

    #[test]
    fn a_hash_collision_forbids_nothing() {
        let mut go = Go::new(&Default::default()).unwrap();
        for text in ["A1", "A2", "E5", "B1", "E4", "E3"] {
            go.apply(go.parse_action(text).unwrap());
        }
        // White may fill A1 once it has lost a stone there. Pretend that it has, and that an old position
        // has the hash and the counts that filling would give.
        let corner = go.board.grid.parse("A1").unwrap();
        let after = go.board.position_after(Colour::White, corner);
        go.superko.lost[Colour::White as usize].set(corner, true);
        go.superko.seen[0].hash = after.hash;
        go.superko.newest[bucket(after.counts)] = 0;

        let playable = go.board.playable(Colour::White);
        assert!(go.superko.allowed(&go.board, Colour::White, playable).contains(corner));
        assert_eq!(go.superko.repeat(&go.board, Colour::White, corner), None);
    }
}
