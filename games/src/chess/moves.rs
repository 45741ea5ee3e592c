//! A move as UCI spells it, its stored number, and the sorted legal moves of a position.

use shakmaty::{Bitboard, CastlingSide, Move, Position, Role, Square};

use super::RESIGN;
use crate::Action;

/// In the order in which their UCI letters sort. Stored actions count on it.
const PROMOTIONS: [Role; 4] = [Role::Bishop, Role::Knight, Role::Queen, Role::Rook];

/// A move by its squares. Castling is the king's step of two files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Uci {
    pub from: Square,
    pub to: Square,
    pub promotion: Option<Role>,
}

pub(super) fn square_name(square: Square) -> [u8; 2] {
    [b'a' + square.file() as u8, b'1' + square.rank() as u8]
}

impl Uci {
    /// `to + 64 * from + 4096 * promotion`. Squares count from a1 along the ranks, and `promotion` is 0 for
    /// none, then 1 to 4 through [`PROMOTIONS`].
    pub fn action(self) -> Action {
        let promotion = PROMOTIONS.iter().position(|role| Some(*role) == self.promotion);
        let promotion = promotion.map_or(0, |index| index as u64 + 1);
        Action(self.to as u64 | (self.from as u64) << 6 | promotion << 12)
    }

    /// `None` for a resignation.
    pub fn from_action(action: Action) -> Option<Self> {
        let number = action.0 as u32;
        (action != RESIGN).then(|| Self {
            from: Square::new(number >> 6 & 63),
            to: Square::new(number & 63),
            promotion: (number >> 12).checked_sub(1).map(|index| PROMOTIONS[index as usize]),
        })
    }

    #[inline]
    pub fn from_move(played: Move) -> Self {
        match played {
            Move::Normal { from, to, promotion, .. } => Self { from, to, promotion },
            Move::EnPassant { from, to } => Self { from, to, promotion: None },
            // shakmaty has the king move to the rook's square.
            Move::Castle { king, rook } => {
                let file = CastlingSide::from_queen_side(rook < king).king_to_file();
                Self { from: king, to: Square::from_coords(file, king.rank()), promotion: None }
            }
            Move::Put { .. } => unreachable!("standard chess has no drops"),
        }
    }

    /// The move must be legal in `position`.
    pub fn to_move(self, position: &shakmaty::Chess) -> Move {
        let Self { from, to, promotion } = self;
        let role = position.board().role_at(from).expect("a legal move starts from a piece");
        let capture = position.board().role_at(to);
        match role {
            Role::King if from.file().distance(to.file()) == 2 => {
                let rook = position.castles().rook(position.turn(), CastlingSide::from_queen_side(to < from));
                Move::Castle { king: from, rook: rook.expect("castling is legal only with its right") }
            }
            Role::Pawn if from.file() != to.file() && capture.is_none() => Move::EnPassant { from, to },
            _ => Move::Normal { role, from, capture, to, promotion },
        }
    }

    pub fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice([square_name(self.from), square_name(self.to)].as_flattened());
        out.extend(self.promotion.map(|role| role.char() as u8));
    }
}

/// The most pieces that a side has in a position that [`super::fen::read`] accepts.
const MAX_PIECES: usize = 16;

/// The legal moves of a position, in the order in which their UCI sorts.
///
/// UCI sorts by file and then by rank, while a bitboard counts along the ranks. So every bitboard here is
/// flipped on its diagonal, and reading its bits in order is all the sorting there is. Seeded rollouts
/// choose by that order, which leaves them independent of the order that shakmaty generates.
#[derive(Clone, Debug, Default)]
pub(super) struct LegalMoves {
    /// The pieces of the side to move.
    origins: Bitboard,
    /// Those of them that promote if they move.
    promoting: Bitboard,
    /// For each of `origins`, where it may go.
    targets: [Bitboard; MAX_PIECES],
    /// For each of `origins`, how many moves it has.
    counts: [u8; MAX_PIECES],
    len: usize,
}

impl LegalMoves {
    pub fn of(position: &shakmaty::Chess) -> Self {
        let (mut targets, mut counts) = ([Bitboard::EMPTY; 64], [0; 64]);
        let moves = position.legal_moves();
        for legal in &moves {
            let Uci { from, to, .. } = Uci::from_move(*legal);
            targets[from as usize].add(to.flip_diagonal());
            counts[from as usize] += 1;
        }
        let seventh_rank = position.turn().relative_rank(shakmaty::Rank::Seventh);
        let mut sorted = Self {
            origins: position.us().flip_diagonal(),
            promoting: (position.our(Role::Pawn) & seventh_rank).flip_diagonal(),
            len: moves.len(),
            ..Self::default()
        };
        for (piece, origin) in sorted.origins.into_iter().enumerate() {
            let from = origin.flip_diagonal() as usize;
            (sorted.targets[piece], sorted.counts[piece]) = (targets[from], counts[from]);
        }
        sorted
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn contains(&self, uci: Uci) -> bool {
        let origin = uci.from.flip_diagonal();
        let piece = (self.origins & Bitboard((1 << origin as u32) - 1)).count();
        let promotes_rightly = match uci.promotion {
            Some(role) => self.promoting.contains(origin) && PROMOTIONS.contains(&role),
            None => !self.promoting.contains(origin),
        };
        self.origins.contains(origin)
            && self.targets[piece].contains(uci.to.flip_diagonal())
            && promotes_rightly
    }

    /// `index` is below [`len`](Self::len).
    pub fn nth(&self, mut index: usize) -> Uci {
        let (mut piece, mut origins) = (0, self.origins);
        while index >= usize::from(self.counts[piece]) {
            index -= usize::from(self.counts[piece]);
            origins.discard_first();
            piece += 1;
        }
        let origin = origins.first().expect("there is a piece for each count");
        let (skipped, promotion) = if self.promoting.contains(origin) {
            (index / PROMOTIONS.len(), Some(PROMOTIONS[index % PROMOTIONS.len()]))
        } else {
            (index, None)
        };
        let target = self.targets[piece].into_iter().nth(skipped).expect("a piece has the moves it counts");
        Uci { from: origin.flip_diagonal(), to: target.flip_diagonal(), promotion }
    }

    /// Writes the JSON array. There must be a move.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.push(b'[');
        for (origin, targets) in self.origins.into_iter().zip(self.targets) {
            let [from_file, from_rank] = square_name(origin.flip_diagonal());
            for target in targets {
                let [to_file, to_rank] = square_name(target.flip_diagonal());
                if self.promoting.contains(origin) {
                    for letter in PROMOTIONS.map(|role| role.char() as u8) {
                        out.extend_from_slice(&[
                            b'"', from_file, from_rank, to_file, to_rank, letter, b'"', b',',
                        ]);
                    }
                } else {
                    out.extend_from_slice(&[b'"', from_file, from_rank, to_file, to_rank, b'"', b',']);
                }
            }
        }
        out.pop();
        out.push(b']');
    }
}
