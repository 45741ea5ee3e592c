//! Random games to the end, as fast as each game's rules allow.

use crate::{Game, MAX_SEATS, Rng};

/// What some playouts came to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// The sum of each seat's final returns.
    pub returns: [f64; MAX_SEATS],
    pub moves: u64,
}

/// Every game has this. It is compiled for each, so that one dynamic call serves many moves.
pub trait Playouts {
    /// Plays `count` copies to their end, one after another, with the moves of a rollout.
    fn playouts(&self, count: u64, rng: &mut Rng) -> Tally;
}

impl<G: Game + Clone> Playouts for G {
    fn playouts(&self, count: u64, rng: &mut Rng) -> Tally {
        let mut tally = Tally::default();
        for _ in 0..count {
            let mut game = self.clone();
            while game.current_player().is_some() {
                game.apply(game.random_action(rng));
                tally.moves += 1;
            }
            tally.returns.iter_mut().zip(game.returns()).for_each(|(sum, value)| *sum += value);
        }
        tally
    }
}
