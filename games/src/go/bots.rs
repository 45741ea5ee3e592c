//! The Go bots.

use super::{Bitboard, Go, Move, Point};
use crate::bots::{Bot, best, own};
use crate::{Action, Rng};

pub(super) const BOTS: &[Bot] = &[
    Bot::random("Any legal point but its own eyes, each as likely as another. It passes when none is left."),
    Bot {
        agent: "bot:greedy",
        description: "Takes the most stones that it can. With nothing to take, it plays a random point that \
                      is neither its own eye nor self-atari, or else passes.",
        policy: |game, rng| greedy(own(game), rng),
    },
];

/// What a stone would do.
struct Effect {
    captures: usize,
    /// Its chain would be left with one liberty.
    self_atari: bool,
}

fn effect(game: &Go, point: Point) -> Effect {
    let (colour, grid) = (game.to_play, game.board.grid);
    let after = game.board.position_after(colour, point);
    let (friends, enemies) = (after.stones[colour as usize], after.stones[colour.other() as usize]);
    let stone = Bitboard::from_iter([point]);
    let chain = stone | grid.flood(stone, friends);
    Effect {
        captures: (game.stones(colour.other()) - enemies).count(),
        self_atari: grid.touching(grid.all - friends - enemies, chain).count() == 1,
    }
}

fn greedy(game: &Go, rng: &mut Rng) -> Action {
    let mut points = game.rollout_points();
    let capturing = game.board.capturing(game.to_play, points);
    if !capturing.is_empty() {
        let scored = capturing.points().map(|point| {
            let Effect { captures, self_atari } = effect(game, point);
            (point, (captures, !self_atari))
        });
        return game.encode(Move::Stone(best(scored, rng)));
    }
    // Drawing until one is safe is as uniform as sorting them all out first, and far quicker.
    while !points.is_empty() {
        let point = points.nth(rng.below(points.count())).expect("the rank is below the count");
        if !effect(game, point).self_atari {
            return game.encode(Move::Stone(point));
        }
        points.set(point, false);
    }
    game.encode(Move::Pass)
}
