//! A match: hands one after another, with the button going round.

use std::collections::VecDeque;
use std::sync::Arc;

use arrayvec::ArrayVec;

use super::settings::Settings;
use super::{Chips, Deal, Decision, Hand, Seats, observation};
use crate::config::{Config, ConfigError};
use crate::json::Json;
use crate::{Action, Forfeit, Game, IllegalAction, MAX_SEATS, Outcome, Returns, Rng, Seat, Seed, View};

pub const HANDS_COMPLETE: &str = "hands_complete";
pub const LAST_PLAYER_STANDING: &str = "last_player_standing";

const HISTORY_HANDS: usize = 100;

#[derive(Clone)]
pub struct Poker {
    /// It is over only when the match is.
    pub(super) hand: Hand,
    /// Counted from 1.
    pub(super) hand_number: u64,
    pub(super) hands: u64,
    pub(super) reset_stacks: bool,
    /// Deals the hands to come.
    pub(super) seed: Seed,
    /// Over the hands that are finished.
    pub(super) net_chips: [i64; MAX_SEATS],
    /// The hands just before this one, oldest first. Copies share them, and a match of one hand has none.
    pub(super) earlier: Option<Arc<VecDeque<Arc<Hand>>>>,
    /// A forfeit that ended the match, and not just the seat's part in a hand.
    ended_by: Option<Forfeit>,
}

impl Poker {
    pub fn new(config: &Config, agents: Option<usize>, seed: &Seed) -> Result<Self, ConfigError> {
        let Settings { stacks, blinds, button, hands, reset_stacks, first_deal } =
            Settings::read(config, agents)?;
        let deal = Deal::around(&first_deal, stacks.len(), &deck_seed(seed, 1));
        let mut poker = Self {
            hand: Hand::new(&stacks, button, blinds, deal),
            hand_number: 1,
            hands,
            reset_stacks,
            seed: *seed,
            net_chips: [0; MAX_SEATS],
            earlier: None,
            ended_by: None,
        };
        poker.reach_decision();
        Ok(poker)
    }

    /// The hand in play, or the last one of a finished match.
    pub fn hand(&self) -> &Hand {
        &self.hand
    }

    pub fn hand_number(&self) -> u64 {
        self.hand_number
    }

    pub(crate) fn is_one_hand(&self) -> bool {
        self.hands == 1
    }

    /// The last 100 finished hands with their numbers, oldest first.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = (u64, &Hand)> {
        let earlier = self.earlier.as_deref();
        let first = self.hand_number - earlier.map_or(0, VecDeque::len) as u64;
        let last = self.hand_number - u64::from(!self.hand.is_over());
        let oldest = (last + 1).saturating_sub(HISTORY_HANDS as u64).max(first);
        (oldest..last + 1).map(move |number| {
            let hand = earlier.and_then(|hands| hands.get((number - first) as usize));
            (number, hand.map_or(&self.hand, Arc::as_ref))
        })
    }

    fn net_chips(&self) -> &[i64] {
        &self.net_chips[..self.num_players()]
    }

    /// Books finished hands and deals new ones until a seat has to act or the match ends. Blinds can put
    /// everyone all-in, so this may pass through many hands.
    fn reach_decision(&mut self) {
        while self.hand.is_over() {
            for (total, player) in self.net_chips.iter_mut().zip(self.hand.players()) {
                *total += player.net();
            }
            if self.hand_number == self.hands || !self.deal_next_hand() {
                return;
            }
        }
    }

    /// Returns false if one seat holds every chip.
    pub(super) fn deal_next_hand(&mut self) -> bool {
        let players = self.hand.players().iter();
        let stacks: ArrayVec<Chips, MAX_SEATS> = players
            .map(|player| if self.reset_stacks { player.starting_stack } else { player.stack })
            .collect();
        if stacks.iter().filter(|&&stack| stack > 0).count() < 2 {
            return false;
        }
        self.hand_number += 1;
        let deal = Deal::new(stacks.len(), &deck_seed(&self.seed, self.hand_number));
        let next = Hand::new(&stacks, (self.hand.button() + 1) % stacks.len(), self.hand.blinds(), deal);
        let earlier = Arc::make_mut(self.earlier.get_or_insert_default());
        if earlier.len() == HISTORY_HANDS {
            earlier.pop_front();
        }
        earlier.push_back(Arc::new(std::mem::replace(&mut self.hand, next)));
        true
    }
}

fn deck_seed(seed: &Seed, hand_number: u64) -> Seed {
    seed.derive(b"deck", hand_number)
}

fn round_to_hundredths(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

impl Game for Poker {
    fn boxed_clone(&self) -> Box<dyn Game> {
        Box::new(self.clone())
    }

    fn num_players(&self) -> usize {
        self.hand.players().len()
    }

    fn current_player(&self) -> Option<Seat> {
        self.hand.actor()
    }

    fn outcome(&self) -> Option<Outcome> {
        if !self.hand.is_over() {
            return None;
        }
        let net = self.net_chips();
        let best = net.iter().max();
        let mut leaders = (0..net.len()).filter(|&seat| Some(&net[seat]) == best);
        let winner = leaders.next().filter(|_| leaders.next().is_none());
        let reason = if self.hand_number == self.hands { HANDS_COMPLETE } else { LAST_PLAYER_STANDING };
        Some(Outcome { winner, reason: self.ended_by.map_or(reason, Forfeit::reason) })
    }

    fn returns(&self) -> Returns {
        self.net_chips().iter().map(|&chips| chips as f64).collect()
    }

    fn parse_action(&self, text: &str) -> Result<Action, IllegalAction> {
        self.hand.parse_decision(text).map(Action::from)
    }

    fn apply(&mut self, action: Action) {
        self.hand.apply(action.into());
        self.reach_decision();
    }

    fn forfeit(&mut self, why: Forfeit) -> bool {
        self.apply(Decision::Fold.into());
        self.ended_by = self.hand.is_over().then_some(why);
        true
    }

    fn random_action(&self, rng: &mut Rng) -> Action {
        self.hand.random_decision(rng).into()
    }

    fn write_action(&self, action: Action, out: &mut Vec<u8>) {
        Decision::from(action).write(out);
    }

    fn write_legal_actions(&self, out: &mut Vec<u8>) {
        out.array(self.hand.legal_kinds(), |out, decision| {
            out.word(decision.kind());
        });
    }

    fn write_observation(&self, view: View, out: &mut Vec<u8>) {
        observation::write_observation(self, view, out);
    }

    fn write_result_fields(&self, out: &mut Vec<u8>) {
        let big_blinds = self.net_chips().iter().map(|&chips| chips as f64 / self.hand.blinds().big as f64);
        let per_100 = big_blinds.clone().map(|won| won * 100.0 / self.hand_number as f64);
        observation::write_numbers(
            self.hand.players().iter().map(|player| player.stack),
            out.raw(r#","stacks":"#),
        );
        out.raw(r#","hands_played":"#).int(self.hand_number);
        observation::write_numbers(self.net_chips().iter().copied(), out.raw(r#","net_chips":"#));
        out.raw(r#","net_big_blinds":"#).floats(big_blinds.map(round_to_hundredths));
        out.raw(r#","bb_per_100":"#).floats(per_100.map(round_to_hundredths));
    }

    fn write_history(&self, view: View, out: &mut Vec<u8>) -> bool {
        out.array(self.history(), |out, (number, hand)| {
            observation::write_finished_hand(number, hand, view, out)
        });
        true
    }

    fn reshuffle(&mut self, seed: &Seed) {
        let everyone: Seats = (0..self.num_players()).collect();
        self.hand.redraw(everyone, &seed.derive(b"redo", self.hand_number));
        self.seed = *seed;
    }

    fn resample(&mut self, seat: Seat, seed: &Seed) {
        self.redraw_unseen(seat, seed);
    }
}
