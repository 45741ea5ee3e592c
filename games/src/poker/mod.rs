//! No-limit Texas hold'em, in two layers: a [`Hand`] knows nothing of the hands around it, and
//! [`Poker`] plays a match of them.

mod bots;
mod cards;
mod deal;
mod decision;
mod equity;
mod game;
mod hand;
mod observation;
pub(crate) mod phh;
mod pots;
mod rating;
mod resample;
mod seats;
mod settings;
mod sight;
mod strategy;
mod tensors;

pub use cards::{Card, Category, Strength};
pub use deal::{Deal, KnownCards};
pub use decision::{Decision, RaiseRange, RaiseSize};
pub use game::Poker;
pub use hand::{Blinds, Hand, Move, Player, Status, Street};
pub use pots::Pot;
pub use seats::Seats;
pub use strategy::Strategy;

use crate::{GameType, MAX_SEATS};

/// One seat can come to hold nine of the largest stacks, which is more than 32 bits can count.
pub type Chips = u64;

pub static POKER: GameType = GameType {
    name: "poker",
    title: "No-limit Texas hold'em",
    version: 1,
    min_players: settings::MIN_PLAYERS,
    max_players: MAX_SEATS,
    hidden_information: true,
    rules: "No-limit Texas hold'em for 2 to 9 seats, over one hand or many, with side pots. Heads-up, the \
            button posts the small blind. Each hand pays every seat the chips it won or lost, and the seat \
            that nets the most wins the match.",
    action_format: "fold, check, call, allin, or raise:<total>, where the total is the seat's whole bet on \
                    this street and lies within observation.raise_range. The total may also be min, \
                    half_pot, pot or max. raise alone is raise:min, and bet means raise.",
    reasons: &[game::HANDS_COMPLETE, game::LAST_PLAYER_STANDING],
    config: settings::OPTIONS,
    tensors: &tensors::ENCODING,
    start: |config, agents, seed| Ok(Box::new(Poker::new(config, agents, seed)?)),
    bots: bots::BOTS,
};
