//! Sets of points, one bit each.

use std::array;
use std::ops::{BitAnd, BitOr, Sub};

/// `row * size + column`, with row 0 at the top.
pub type Point = usize;

/// Enough for the 361 points of the largest board.
const WORDS: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bitboard([u64; WORDS]);

impl Bitboard {
    /// Point `p` is bit `p % 64` of word `p / 64`. There is no padding between rows.
    #[inline]
    pub fn words(&self) -> &[u64; WORDS] {
        &self.0
    }

    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        self.0.get(point / 64).is_some_and(|word| word >> (point % 64) & 1 == 1)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The points in ascending order, which is reading order.
    #[inline]
    pub fn points(&self) -> impl Iterator<Item = Point> {
        let (mut index, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.0.get(index)?;
            }
            let point = index * 64 + word.trailing_zeros() as usize;
            word &= word - 1;
            Some(point)
        })
    }

    /// The point that has `rank` points before it.
    #[inline]
    pub(super) fn nth(&self, mut rank: usize) -> Option<Point> {
        for (index, &word) in self.0.iter().enumerate() {
            let count = word.count_ones() as usize;
            if rank < count {
                let rest = (0..rank).fold(word, |word, _| word & (word - 1));
                return Some(index * 64 + rest.trailing_zeros() as usize);
            }
            rank -= count;
        }
        None
    }

    #[inline]
    pub(super) fn set(&mut self, point: Point, present: bool) {
        let word = &mut self.0[point / 64];
        *word = *word & !(1 << (point % 64)) | u64::from(present) << (point % 64);
    }

    #[inline]
    pub(super) fn toggle(&mut self, point: Point) {
        self.0[point / 64] ^= 1 << (point % 64);
    }

    /// Adds `step`, from 1 to 63, to every point.
    #[inline(always)]
    pub(super) fn forward(self, step: usize) -> Self {
        Self(array::from_fn(|index| {
            let carry = if index == 0 { 0 } else { self.0[index - 1] >> (64 - step) };
            self.0[index] << step | carry
        }))
    }

    /// Takes `step`, from 1 to 63, from every point.
    #[inline(always)]
    pub(super) fn back(self, step: usize) -> Self {
        Self(array::from_fn(|index| {
            let carry = if index == WORDS - 1 { 0 } else { self.0[index + 1] << (64 - step) };
            self.0[index] >> step | carry
        }))
    }
}

impl FromIterator<Point> for Bitboard {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        let mut set = Self::default();
        points.into_iter().for_each(|point| set.set(point, true));
        set
    }
}

impl BitAnd for Bitboard {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl BitOr for Bitboard {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

/// Set difference.
impl Sub for Bitboard {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] & !other.0[index]))
    }
}
