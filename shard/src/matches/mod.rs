//! The operations on a match.

mod entity;
mod moves;
mod state;

use simulate_common::api::matches::{Create, Fork, Get, MatchCommand, Rollout};
use simulate_common::api::{ApiError, Id};
use simulate_games::Seed;
use simulate_games::json::Json;

pub use self::entity::Match;
use crate::txn::{Effort, Txn};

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
        MatchCommand::Create(request) => create(txn, index, id, *request),
        MatchCommand::Get(request) => get(txn, id, request).await,
        MatchCommand::Act(request) => {
            let acted = txn.call(id, Effort::Light, move |game: &mut Match, journal, context| {
                let mut tried = 0;
                let result = moves::act(game, journal, context, id, &request, &mut tried);
                Ok((result, tried))
            });
            let result;
            (result, txn.steps_taken) = acted.await?;
            result
        }
        MatchCommand::Rollout(request) => rollout(txn, index, id, request).await,
        MatchCommand::Fork(request) => fork(txn, index, id, makes.expect("a fork has an id"), request).await,
        MatchCommand::Delete(_) => delete(txn, id).await,
    }
}

fn create(txn: &mut Txn, index: usize, id: Id, request: Create) -> Result<Vec<u8>, ApiError> {
    let view = request.view;
    let game = Match::new(request, || txn.context.seed(index), txn.context.now_ms)?;
    let mut out = game.state(id, game.view(view)?, txn.context.format).whole_reply();
    out.raw(r#","bot_actions":[]"#);
    txn.create(id, game)?;
    Ok(out)
}

async fn get(txn: &mut Txn, id: Id, request: Get) -> Result<Vec<u8>, ApiError> {
    let history = request.history.unwrap_or(false);
    let effort = if history { Effort::Heavy } else { Effort::Light };
    txn.call(id, effort, move |game: &mut Match, _, context| {
        Ok(game.state(id, game.view(request.view)?, context.format).with_history(history).whole_reply())
    })
    .await
}

async fn rollout(txn: &mut Txn, index: usize, id: Id, request: Rollout) -> Result<Vec<u8>, ApiError> {
    let steps_left = txn.left.steps;
    let effort =
        if request.max_steps().min(steps_left) > LIGHT_ROLLOUT_MOVES { Effort::Heavy } else { Effort::Light };
    let rolled = txn.call(id, effort, move |game: &mut Match, journal, context| {
        let seed = request.seed.map_or_else(|| context.seed(index), |seed| Seed::from(seed.0));
        moves::rollout(game, journal, context, id, &request, &seed, steps_left)
    });
    let out;
    (out, txn.steps_taken) = rolled.await?;
    Ok(out)
}

async fn fork(txn: &mut Txn, index: usize, id: Id, copy_id: Id, request: Fork) -> Result<Vec<u8>, ApiError> {
    let forked = txn.call(id, Effort::Light, move |game: &mut Match, _, context| {
        let view = game.view(request.view)?;
        let mut copy = game.fork(id, request.reshuffle_seed.map(|seed| Seed::from(seed.0)), context.now_ms);
        if let Some(resample) = request.resample {
            crate::search::resample(&mut copy, resample, &context.seed(index))?;
        }
        let out = copy.state(copy_id, view, context.format).whole_reply();
        Ok((copy, out))
    });
    let (copy, out) = forked.await?;
    txn.create(copy_id, copy)?;
    Ok(out)
}

async fn delete(txn: &mut Txn, id: Id) -> Result<Vec<u8>, ApiError> {
    txn.delete(id).await?;
    Ok(br#""deleted":true"#.to_vec())
}
