//! The Connect Four bots.

use std::cmp::Reverse;

use super::{COLUMNS, Connect4, ROWS, cell, has_four};
use crate::bots::{Bot, best, own};
use crate::{Action, Rng};

pub(super) const BOTS: &[Bot] = &[
    Bot::random("Any open column, each as likely as another."),
    Bot {
        agent: "bot:greedy",
        description: "Wins if it can, or else blocks a win. Otherwise it plays as near the centre as it \
                      can without letting the opponent win on top of its disc.",
        policy: |game, rng| greedy(own(game), rng),
    },
];

fn greedy(game: &Connect4, rng: &mut Rng) -> Action {
    let [mine, theirs] = [game.turn, game.turn ^ 1].map(|seat| game.discs[usize::from(seat)]);
    let scored = game.open.iter().map(|&column| {
        let disc = game.landing(column);
        let (wins, blocks) = (has_four(mine | disc), has_four(theirs | disc));
        let hands_over = disc != cell(column, ROWS - 1) && has_four(theirs | disc << 1);
        (column, (wins, blocks, !hands_over, Reverse(column.abs_diff(COLUMNS / 2))))
    });
    Action(best(scored, rng).into())
}
