//! Poker as numbers. Seats are counted to the left from the one that looks, which sees only its own cards.

use super::{Card, Chips, Decision, Poker, RaiseSize, Status, Street};
use crate::tensors::{BitWriter, Encoded, Encoding, Layout, LegalForm, Observations};
use crate::vector::MAX_EPISODE_MOVES;
use crate::{Action, Game, Seat};

pub(super) static ENCODING: Encoding = Encoding {
    version: 1,
    observation: &[
        "52 bits: your cards, each at 4 * rank + suit, from 2c, 2d, 2h, 2s to As",
        "52 bits: the board",
        "4 bits: the street, from preflop to the river or the showdown",
        "n bits: your seat, where n is the number of seats",
        "n bits: the button, counting to the left from you, as all that follow do",
        "n bits: the seats that are still in the hand",
        "n bits: the seats that are all-in",
        "3 * n amounts, in big blinds: each seat's stack, its bet on this street and its chips put in this hand",
        "3 amounts, in big blinds: the pot, the price of a call, and the least total of a raise or 0",
        "1 amount: the hands to come after this one",
    ],
    actions: "0 fold, 1 check or call, 2 the least raise, 3 half the pot, 4 the pot, 5 all-in. Folding is legal \
              when there is a bet to call, and 2 to 5 whenever raising is.",
    start: |config, agents, seed| Ok(Box::new(Poker::new(config, agents, seed)?)),
};

const STREETS: usize = 4;
const FIRST_RAISE: usize = 2;

fn card_set(cards: &[Card]) -> u64 {
    cards.iter().fold(0, |set, card| set | 1 << card.index())
}

impl Encoded for Poker {
    fn layout(&self) -> Layout {
        let seats = self.num_players();
        let (bits, amounts) = (2 * Card::COUNT + STREETS + 4 * seats, 3 * seats + 4);
        // A match remembers no more hands than this.
        let hands_kept = self.hands.min(101) as usize;
        // Each raise adds a big blind or more, and every other seat may answer it.
        let deepest = self.hand().players().iter().map(|player| player.starting_stack).max().unwrap_or(0);
        let rounds = deepest / self.hand().blinds().big + 2 * STREETS as u64;
        let moves = (self.hands * rounds * (seats as u64 - 1)).min(MAX_EPISODE_MOVES.into()) as usize;
        Layout {
            shape: vec![bits + amounts],
            bits,
            amounts,
            num_actions: FIRST_RAISE + RaiseSize::ALL.len(),
            legal: LegalForm::Mask,
            memory_bytes: 1024 + hands_kept * size_of::<Self>() + 40 * moves,
        }
    }

    fn observe(&self, seat: Seat, out: &mut Observations) {
        let (hand, seats) = (self.hand(), self.num_players());
        let round = || (seat..seats).chain(0..seat);
        let those = |test: &dyn Fn(Seat) -> bool| {
            round().rev().fold(0, |set, other| set << 1 | u64::from(test(other)))
        };
        let mut bits = BitWriter::new(&mut out.bits);
        bits.push(hand.hole_cards(seat).map_or(0, |cards| card_set(&cards)), Card::COUNT);
        bits.push(card_set(hand.board()), Card::COUNT);
        bits.push(1 << hand.street().min(Street::River) as u32, STREETS);
        bits.push(1 << seat, seats);
        bits.push(those(&|other| other == hand.button()), seats);
        bits.push(those(&|other| hand.live().contains(other)), seats);
        bits.push(those(&|other| hand.status(other) == Status::AllIn), seats);
        bits.finish();

        let mut chips = |chips: Chips| out.amount((chips as f64 / hand.blinds().big as f64) as f32);
        for player in round().map(|other| &hand.players()[other]) {
            [player.stack, player.bet, player.committed].into_iter().for_each(&mut chips);
        }
        [hand.pot(), hand.to_call(), hand.raise_range().map_or(0, |range| range.min)]
            .into_iter()
            .for_each(chips);
        out.amount((self.hands - self.hand_number()) as f32);
    }

    fn write_legal_indices(&self, out: &mut Vec<u8>) {
        let raises = if self.hand().raise_range().is_ok() { 0b1111 << FIRST_RAISE } else { 0 };
        out.push(u8::from(self.hand().to_call() > 0) | 0b10 | raises);
    }

    fn pays_early(&self) -> bool {
        self.hands > 1
    }

    fn action_at(&self, index: usize) -> Action {
        Action::from(match index {
            0 => Decision::Fold,
            1 => self.hand().check_or_call(),
            _ => self.hand().sized_raise(RaiseSize::ALL[index - FIRST_RAISE]).expect("the index is legal"),
        })
    }
}
