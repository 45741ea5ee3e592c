//! The chess bots.

use shakmaty::{Position, Role};

use super::Chess;
use super::legal::LegalMoves;
use super::uci::Uci;
use crate::bots::{Bot, best, own};
use crate::{Action, Rng};

pub(super) const BOTS: &[Bot] = &[
    Bot::random("Any legal move, each as likely as another."),
    Bot {
        agent: "bot:greedy",
        description: "Mates in one if it can. Otherwise it wins the most material, counting the piece \
                      that it moves as lost if that can be taken.",
        policy: |game, rng| greedy(own(game), rng),
    },
];

const MATE: i32 = i32::MAX;

fn greedy(game: &Chess, rng: &mut Rng) -> Action {
    best(game.legal.iter().map(|uci| (uci, gain(&game.position, uci))), rng).action()
}

/// In pawns. A king is never taken.
fn worth(role: Role) -> i32 {
    match role {
        Role::Pawn => 1,
        Role::Knight | Role::Bishop => 3,
        Role::Rook => 5,
        Role::Queen => 9,
        Role::King => 0,
    }
}

fn gain(position: &shakmaty::Chess, uci: Uci) -> i32 {
    let played = uci.to_move(position);
    let mut after = position.clone();
    after.play_unchecked(played);
    let standing = played.promotion().unwrap_or(played.role());
    let won = played.capture().map_or(0, worth) + worth(standing) - worth(played.role());
    let board = after.board();
    // Most moves neither check nor stand attacked, and so need no list of replies.
    if !after.is_check() && board.attacks_to(uci.to, after.turn(), board.occupied()).is_empty() {
        return won;
    }
    let replies = LegalMoves::of(&after);
    if replies.is_empty() && after.is_check() {
        MATE
    } else if replies.reaches(uci.to) {
        won - worth(standing)
    } else {
        won
    }
}
