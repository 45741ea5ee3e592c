//! `act` and `rollout`: the two ways in which a match moves.

use simulate_common::api::matches::{Act, Rollout};
use simulate_common::api::{ApiError, Code, Id};
use simulate_games::json::{Json, excerpt};
use simulate_games::{Play, Returns, Rng, Seat, Seed, View};

use super::Match;
use crate::entity::Journal;
use crate::txn::Context;

/// Reading the clock costs more than a move in most games.
const MOVES_BETWEEN_CLOCK_CHECKS: u64 = 64;

/// `tried` counts the actions that reached the rules, even when one of them is refused.
pub fn act(
    game: &mut Match,
    journal: &mut Journal<Match>,
    context: &Context,
    id: Id,
    request: &Act,
    tried: &mut u64,
) -> Result<Vec<u8>, ApiError> {
    let view = game.view(request.view)?;
    let ply = game.play.ply();
    if let Some(expected) = request.expect_ply.filter(|expected| expected.0 != ply) {
        return Err(Code::PlyMismatch.because(format!("the match is at ply {ply}, not {}", expected.0)));
    }
    let (first_event, before) = (game.play.events().len(), game.play.game().returns());
    let actions = request.actions();
    // One action is checked before anything changes. Several need a way back.
    let undo = (actions.len() > 1).then(|| game.play.clone());
    for (place, text) in actions.iter().enumerate() {
        let checked =
            seat_to_act(&game.play).and_then(|seat| check_turn(game, seat, request)).and_then(|()| {
                *tried += 1;
                Ok(game.play.game().parse_action(&text.0)?)
            });
        match checked {
            Ok(action) => game.play.apply(action),
            Err(mut error) => {
                if let Some(undo) = undo {
                    game.play = undo;
                    error.message = format!("actions[{place}]: {}", error.message);
                }
                return Err(error);
            }
        }
    }
    game.played(first_event, journal, context.now_ms);
    let mut out = state_and_rewards(game, context, id, view, &before);
    out.raw(r#","applied":"#).int(actions.len()).raw(r#","bot_actions":[]"#);
    Ok(out)
}

/// Returns the result and the number of moves. More moves than `steps_left` tell the gateway that the budget was
/// crossed, and it then has all of this undone.
pub fn rollout(
    game: &mut Match,
    journal: &mut Journal<Match>,
    context: &Context,
    id: Id,
    request: &Rollout,
    seed: &Seed,
    steps_left: u64,
) -> Result<(Vec<u8>, u64), ApiError> {
    let view = game.view(request.view)?;
    seat_to_act(&game.play)?;
    let (first_event, before) = (game.play.events().len(), game.play.game().returns());
    // Derived, so that a rollout with the match's own seed does not follow its cards.
    let mut rng = Rng::new(&seed.derive(b"roll", 0));
    let most = request.max_steps().min(steps_left.saturating_add(1));
    let (mut moves, mut truncated) = (0, false);
    while moves < most && game.play.game().outcome().is_none() {
        truncated = (moves + 1) % MOVES_BETWEEN_CLOCK_CHECKS == 0 && context.out_of_time();
        if truncated {
            break;
        }
        game.play.apply(game.play.game().random_action(&mut rng));
        moves += 1;
    }
    game.played(first_event, journal, context.now_ms);
    let mut out = state_and_rewards(game, context, id, view, &before);
    out.raw(r#","actions":"#)
        .array(game.play.moves_from(first_event), |out, a| game.play.write_action(a, out));
    out.raw(r#","truncated":"#).bool(truncated);
    Ok((out, moves))
}

fn seat_to_act(play: &Play) -> Result<Seat, ApiError> {
    play.game().current_player().ok_or_else(|| {
        let reason = play.game().outcome().map_or("", |outcome| outcome.reason);
        Code::GameOver.because(format!("the match has finished ({reason})"))
    })
}

fn check_turn(game: &Match, seat: Seat, request: &Act) -> Result<(), ApiError> {
    let refusal = match (request.player, request.agent.as_deref(), game.current_agent()) {
        (Some(player), ..) if player.0 != seat as u64 => {
            format!("seat {seat} is to act, not seat {}", player.0)
        }
        (_, Some(agent), Some(current)) if agent != current => {
            format!("'{current}' is to act, not '{}'", excerpt(agent))
        }
        (_, Some(_), None) => {
            "this match was created without agents: use 'player' instead of 'agent'".to_owned()
        }
        _ => return Ok(()),
    };
    Err(Code::NotYourTurn.because(refusal))
}

fn state_and_rewards(game: &Match, context: &Context, id: Id, view: View, before: &Returns) -> Vec<u8> {
    let mut out = game.state(id, view, context.format).field();
    let after = game.play.game().returns();
    out.raw(r#","rewards":"#).floats(after.iter().zip(before).map(|(after, before)| after - before));
    out
}
