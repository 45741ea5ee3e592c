//! `act`, `rollout` and `forfeit`: the ways in which a client moves a match.

use simulate_common::api::matches::{Act, Forfeit, Rollout};
use simulate_common::api::{ApiError, Code, Id, Whole};
use simulate_games::json::{Json, excerpt};
use simulate_games::{Event, Play, Returns, Rng, Seat, Seed, View};

use super::Match;
use super::bots::BotActions;
use super::visit::Visit;

/// Reading the clock costs more than a move in most games.
const MOVES_BETWEEN_CLOCK_CHECKS: u64 = 64;

pub fn act(visit: &mut Visit, id: Id, request: &Act) -> Result<Vec<u8>, ApiError> {
    let view = visit.game.view(request.view)?;
    check_in_time(visit, request.expect_ply)?;
    let (first_event, before) = (visit.game.play.events().len(), visit.game.play.game().returns());
    let (actions, mut replies) = (request.actions(), BotActions::new());
    // One action is checked before anything changes. Several need a way back.
    let undo = (actions.len() > 1).then(|| visit.game.play.clone());
    let guarded_seat = visit.game.play.game().current_player().filter(|_| visit.game.hides_cards());
    for (place, text) in actions.iter().enumerate() {
        let game = &mut *visit.game;
        let checked = check_turn(game, request.player, request.agent.as_deref()).and_then(|_| {
            visit.steps += 1;
            Ok(game.play.game().parse_action(&text.0)?)
        });
        match checked {
            Ok(action) => {
                game.play.apply(action);
                game.play_bots(&mut replies);
            }
            Err(mut error) => {
                let mut offender =
                    game.play.game().current_player().filter(|_| error.code == Code::IllegalAction);
                if let Some(undo) = undo {
                    game.play = undo;
                    error.message = format!("actions[{place}]: {}", error.message);
                }
                // The reason would tell how an opponent answers a move that is now taken back.
                if place > 0 && guarded_seat.is_some() {
                    let message = "a later action was refused, so none applied: in a poker session, send them one at a time";
                    (error, offender) = (Code::IllegalAction.because(message), guarded_seat);
                }
                if let Some(seat) = offender {
                    visit.refuse(seat, &mut error);
                }
                return Err(error);
            }
        }
    }
    visit.played(first_event);
    let mut out = reply(visit, id, view, &before, &replies);
    out.raw(r#","applied":"#).int(actions.len());
    Ok(out)
}

/// More moves than `steps_left` tell the gateway that the budget was crossed, and it then has all of this undone.
pub fn rollout(
    visit: &mut Visit,
    id: Id,
    request: &Rollout,
    seed: &Seed,
    steps_left: u64,
) -> Result<Vec<u8>, ApiError> {
    let view = visit.game.view(request.view)?;
    if visit.game.awaited_by().is_some() {
        return Err(Code::SessionMatch.because("a session is scoring this match, so it cannot be rolled out"));
    }
    let play = &mut visit.game.play;
    seat_to_act(play)?;
    let (first_event, before) = (play.events().len(), play.game().returns());
    // Derived, so that a rollout with the match's own seed does not follow its cards.
    let mut rng = Rng::new(&seed.derive(b"roll", 0));
    let most = request.max_steps().min(steps_left.saturating_add(1));
    let (mut moves, mut truncated, mut replies) = (0, false, BotActions::new());
    while moves < most && play.game().outcome().is_none() {
        truncated = (moves + 1) % MOVES_BETWEEN_CLOCK_CHECKS == 0 && visit.context.out_of_time();
        if truncated {
            break;
        }
        play.apply(play.game().random_action(&mut rng));
        moves += 1;
    }
    visit.steps = moves;
    visit.game.play_bots(&mut replies);
    visit.played(first_event);
    let (mut out, play) = (reply(visit, id, view, &before, &replies), &visit.game.play);
    let rolled = play.moves_from(first_event).take(moves as usize);
    out.raw(r#","actions":"#).array(rolled, |out, action| play.write_action(action, out));
    out.raw(r#","truncated":"#).bool(truncated);
    Ok(out)
}

pub fn forfeit(visit: &mut Visit, id: Id, request: &Forfeit) -> Result<Vec<u8>, ApiError> {
    let view = visit.game.view(request.view)?;
    check_in_time(visit, request.expect_ply)?;
    let seat = check_turn(visit.game, request.player, request.agent.as_deref())?;
    let before = visit.game.play.game().returns();
    let replies =
        visit.play_on(Event::Forfeit(seat, request.reason.unwrap_or(simulate_games::Forfeit::Abandoned)));
    Ok(reply(visit, id, view, &before, &replies))
}

/// Refuses a move that was meant for an earlier position.
fn check_in_time(visit: &Visit, expect_ply: Option<Whole>) -> Result<(), ApiError> {
    let (play, ply) = (&visit.game.play, visit.game.play.ply());
    if let Some(expected) = expect_ply.filter(|expected| expected.0 != ply) {
        return Err(Code::PlyMismatch.because(format!("the match is at ply {ply}, not {}", expected.0)));
    }
    let Some(late) = visit.timed_out else { return Ok(()) };
    seat_to_act(play)?;
    Err(Code::NotYourTurn
        .because(format!("seat {late} ran out of time and has folded: read the state again")))
}

fn seat_to_act(play: &Play) -> Result<Seat, ApiError> {
    play.game().current_player().ok_or_else(|| {
        let reason = play.game().outcome().map_or("", |outcome| outcome.reason);
        Code::GameOver.because(format!("the match has finished ({reason})"))
    })
}

/// The seat to act, if it is the one that the client names.
fn check_turn(game: &Match, player: Option<Whole>, agent: Option<&str>) -> Result<Seat, ApiError> {
    let seat = seat_to_act(&game.play)?;
    let refusal = match (player, agent, game.current_agent()) {
        (Some(player), ..) if player.0 != seat as u64 => {
            format!("seat {seat} is to act, not seat {}", player.0)
        }
        (_, Some(agent), Some(current)) if agent != current => {
            format!("'{current}' is to act, not '{}'", excerpt(agent))
        }
        (_, Some(_), None) => {
            "this match was created without agents: use 'player' instead of 'agent'".to_owned()
        }
        _ => return Ok(seat),
    };
    Err(Code::NotYourTurn.because(refusal))
}

/// Starts a result with `state`, `rewards` and `bot_actions`.
fn reply(visit: &Visit, id: Id, view: View, before: &Returns, replies: &BotActions) -> Vec<u8> {
    let mut out = visit.game.state(id, view, visit.context.format).field();
    let after = visit.game.play.game().returns();
    out.raw(r#","rewards":"#).floats(after.iter().zip(before).map(|(after, before)| after - before));
    visit.game.write_bot_actions(replies, &mut out);
    out
}
