//! Where bishops, rooks and queens reach, by arithmetic. shakmaty's tables take 700 KB, and a server that makes one
//! move in each of many games seldom finds them in the cache.

use shakmaty::{Bitboard, Square};

const FILE_A: u64 = 0x0101_0101_0101_0101;
const NOT_A: u64 = !FILE_A;
const NOT_H: u64 = !(FILE_A << 7);

/// The squares that `pieces` attack by steps of `STEP`, which may land only within `onto`: a Kogge-Stone fill.
#[inline(always)]
fn slide<const STEP: i32>(mut pieces: u64, occupied: u64, onto: u64) -> u64 {
    let shift = |set: u64, steps: i32| if STEP > 0 { set << (STEP * steps) } else { set >> (-STEP * steps) };
    let mut open = !occupied & onto;
    for steps in [1, 2, 4] {
        pieces |= open & shift(pieces, steps);
        open &= shift(open, steps);
    }
    shift(pieces, 1) & onto
}

/// All that `pieces` attack along ranks and files.
#[inline]
pub fn straight(Bitboard(pieces): Bitboard, Bitboard(occupied): Bitboard) -> Bitboard {
    let files = slide::<8>(pieces, occupied, !0) | slide::<-8>(pieces, occupied, !0);
    Bitboard(files | slide::<1>(pieces, occupied, NOT_A) | slide::<-1>(pieces, occupied, NOT_H))
}

/// All that `pieces` attack along diagonals.
#[inline]
pub fn diagonal(Bitboard(pieces): Bitboard, Bitboard(occupied): Bitboard) -> Bitboard {
    let up = slide::<9>(pieces, occupied, NOT_A) | slide::<7>(pieces, occupied, NOT_H);
    Bitboard(up | slide::<-7>(pieces, occupied, NOT_A) | slide::<-9>(pieces, occupied, NOT_H))
}

/// The file, the rank and the two diagonals through each square, without the square.
static LINES: [[u64; 4]; 64] = {
    let mut lines = [[0; 4]; 64];
    let mut pair = 0;
    while pair < 64 * 64 {
        let (from, to) = (pair / 64, pair % 64);
        let (across, up) = ((to % 8) as i32 - (from % 8) as i32, (to / 8) as i32 - (from / 8) as i32);
        let shared = [across == 0, up == 0, across == up, across == -up];
        let mut line = 0;
        while line < 4 {
            lines[from][line] |= ((shared[line] && from != to) as u64) << to;
            line += 1;
        }
        pair += 1;
    }
    lines
};

/// The part of a `line` through `from` that ends at the nearest blocker on each side.
#[inline(always)]
fn along(line: u64, from: Square, occupied: Bitboard) -> u64 {
    let (blockers, below) = (line & occupied.0, (1u64 << from as u32) - 1);
    let (nearest_below, above) = (1u64 << (blockers & below | 1).ilog2(), blockers & !below);
    line & (above ^ above.wrapping_sub(nearest_below))
}

#[inline]
pub fn rook(from: Square, occupied: Bitboard) -> Bitboard {
    let [file, rank, ..] = LINES[from as usize];
    Bitboard(along(file, from, occupied) | along(rank, from, occupied))
}

#[inline]
pub fn bishop(from: Square, occupied: Bitboard) -> Bitboard {
    let [.., rising, falling] = LINES[from as usize];
    Bitboard(along(rising, from, occupied) | along(falling, from, occupied))
}

/// The line through two squares that share one, without `from`.
#[inline]
pub fn line(from: Square, to: Square) -> Bitboard {
    let shared = LINES[from as usize].map(|line| line & (line >> to as u32 & 1).wrapping_neg());
    Bitboard(shared.into_iter().fold(0, |all, line| all | line))
}

/// The squares strictly between two, if they share a line.
#[inline]
pub fn between(from: Square, to: Square) -> Bitboard {
    line(from, to).without(to) & Bitboard((!0 << from as u32) ^ (!0 << to as u32))
}

#[cfg(test)]
mod tests {
    use shakmaty::attacks;

    use super::*;

    #[test]
    fn they_agree_with_shakmatys_tables() {
        let scattered = |seed: u64| crate::play::mix(seed, seed).rotate_left(seed as u32);
        for (seed, from) in (0..64_000).zip(Square::ALL.into_iter().cycle()) {
            let occupied = Bitboard(scattered(seed) & scattered(seed + 1));
            let expected = [attacks::rook_attacks(from, occupied), attacks::bishop_attacks(from, occupied)];
            assert_eq!([rook(from, occupied), bishop(from, occupied)], expected);
            assert_eq!([straight(from.into(), occupied), diagonal(from.into(), occupied)], expected);
            let to = Square::new(seed as u32 / 64 % 64);
            assert_eq!(between(from, to), attacks::between(from, to));
        }
    }
}
