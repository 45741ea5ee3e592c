//! The cards of one hand. Only those that the hand can use are drawn.

use arrayvec::ArrayVec;

use super::Card;
use crate::{MAX_SEATS, Rng, Seed};

pub const BOARD_CARDS: usize = 5;

/// The cards that a draw must leave where they are. No card appears twice.
#[derive(Clone, Default)]
pub struct KnownCards {
    pub hole: [Option<[Card; 2]>; MAX_SEATS],
    /// The first cards of the board.
    pub board: ArrayVec<Card, BOARD_CARDS>,
}

impl KnownCards {
    pub(super) fn cards(&self) -> impl Iterator<Item = Card> {
        self.hole.iter().flatten().flatten().chain(&self.board).copied()
    }
}

/// Two cards for each seat, and the whole board before any of it is shown.
#[derive(Clone, Copy)]
pub struct Deal {
    pub(super) hole: [[Card; 2]; MAX_SEATS],
    pub(super) board: [Card; BOARD_CARDS],
}

impl Deal {
    pub fn new(seats: usize, seed: &Seed) -> Self {
        Self::around(&KnownCards::default(), seats, seed)
    }

    /// Draws the cards that are not known: the board first, then seat by seat. Empty seats draw too,
    /// so that nobody's cards depend on who has gone out. Seeds replay this order for ever.
    pub fn around(known: &KnownCards, seats: usize, seed: &Seed) -> Self {
        let taken = known.cards().fold(0u64, |taken, card| taken | 1 << card.index());
        let mut deck = [Card::default(); Card::COUNT];
        let mut size = 0;
        for card in Card::all().filter(|card| taken >> card.index() & 1 == 0) {
            deck[size] = card;
            size += 1;
        }

        let mut rng = Rng::new(seed);
        let mut draw = || {
            let place = rng.below(size);
            size -= 1;
            deck.swap(place, size);
            deck[size]
        };
        let board = std::array::from_fn(|place| known.board.get(place).copied().unwrap_or_else(&mut draw));
        let mut hole = [[Card::default(); 2]; MAX_SEATS];
        for (cards, known) in hole.iter_mut().zip(known.hole).take(seats) {
            *cards = known.unwrap_or_else(|| [draw(), draw()]);
        }
        Self { hole, board }
    }
}
