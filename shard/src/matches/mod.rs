//! The operations on a match. Each reaches it through [`read`] or `visit`, never through `Txn::call`.

mod bots;
mod entity;
mod moves;
mod referee;
mod state;
mod visit;

use simulate_common::api::matches::{Create, Fork, Get, MatchCommand, Rollout};
use simulate_common::api::{ApiError, Code, Id};
use simulate_games::Seed;

use self::bots::BotActions;
pub use self::bots::count as count_bots;
pub use self::entity::{About, Match, Membership, check_view, start_game};
pub use self::referee::Penalties;
pub use self::visit::read;
use self::visit::visit;
use crate::txn::{Context, Effort, Txn};

/// About a millisecond of play in the slowest game.
const LIGHT_ROLLOUT_MOVES: u64 = 2000;

pub async fn execute(
    txn: &mut Txn,
    index: usize,
    id: Id,
    makes: Option<Id>,
    command: MatchCommand,
) -> Result<Vec<u8>, ApiError> {
    match command {
        MatchCommand::Create(request) => create(txn, index, id, request).await,
        MatchCommand::Get(request) => get(txn, id, request).await,
        MatchCommand::Act(request) => {
            // Boxed, since it is moved many times on its way to the actor.
            let (actions, request) = (request.actions().len(), Box::new(request));
            visit(txn, id, Effort::Light, actions, move |visit| moves::act(visit, id, &request)).await
        }
        MatchCommand::Rollout(request) => rollout(txn, index, id, request).await,
        MatchCommand::Fork(request) => fork(txn, index, id, makes.expect("a fork has an id"), request).await,
        MatchCommand::Delete(_) => delete(txn, id).await,
        MatchCommand::Forfeit(request) => {
            visit(txn, id, Effort::Light, 1, move |visit| moves::forfeit(visit, id, &request)).await
        }
    }
}

async fn create(txn: &mut Txn, index: usize, id: Id, request: Box<Create>) -> Result<Vec<u8>, ApiError> {
    let bots_play_each_other = count_bots(request.agents.as_deref()) > 1;
    let start = move |context: &Context| {
        let (view, mut replies) = (request.view, BotActions::new());
        let mut game = Match::new(*request, || context.seed(index), context.now_ms)?;
        let view = game.view(view)?;
        game.play_bots(&mut replies);
        let mut out = game.state(id, view, context.format).whole_reply();
        game.write_bot_actions(&replies, &mut out);
        Ok((game, out))
    };
    let (game, out) = if bots_play_each_other { txn.compute(start).await } else { start(&txn.context) }?;
    txn.create(id, game)?;
    Ok(out)
}

async fn get(txn: &mut Txn, id: Id, request: Get) -> Result<Vec<u8>, ApiError> {
    let history = request.history.unwrap_or(false);
    let effort = if history { Effort::Heavy } else { Effort::Light };
    read(txn, id, effort, move |game, context| {
        Ok(game.state(id, game.view(request.view)?, context.format).with_history(history).whole_reply())
    })
    .await
}

async fn rollout(txn: &mut Txn, index: usize, id: Id, request: Rollout) -> Result<Vec<u8>, ApiError> {
    let steps_left = txn.left.steps;
    let effort =
        if request.max_steps().min(steps_left) > LIGHT_ROLLOUT_MOVES { Effort::Heavy } else { Effort::Light };
    visit(txn, id, effort, 1, move |visit| {
        let seed = request.seed.map_or_else(|| visit.context.seed(index), |seed| Seed::from(seed.0));
        moves::rollout(visit, id, &request, &seed, steps_left)
    })
    .await
}

async fn fork(txn: &mut Txn, index: usize, id: Id, copy_id: Id, request: Fork) -> Result<Vec<u8>, ApiError> {
    let forked = read(txn, id, Effort::Light, move |game, context| {
        let view = crate::search::view_of_copy(game, request.view, request.resample)?;
        let mut copy = game.fork(id, request.reshuffle_seed.map(|seed| Seed::from(seed.0)), context.now_ms);
        if let Some(resample) = request.resample {
            crate::search::resample(&mut copy, resample, &context.seed(index));
        }
        let out = copy.state(copy_id, view, context.format).whole_reply();
        Ok((copy, out))
    });
    let (copy, out) = forked.await?;
    txn.create(copy_id, copy)?;
    Ok(out)
}

async fn delete(txn: &mut Txn, id: Id) -> Result<Vec<u8>, ApiError> {
    // Only a match that a session holds is woken. Its deadline may have ended it.
    if txn.is_held(id).await?
        && read(txn, id, Effort::Light, |game, _| Ok(game.awaited_by().is_some())).await?
    {
        let message = "a session is waiting for this match: finish it, forfeit it, or delete the session";
        return Err(Code::SessionMatch.because(message));
    }
    txn.delete(id).await?;
    Ok(br#""deleted":true"#.to_vec())
}
