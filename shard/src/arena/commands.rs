//! The requests that change something. A gateway commits them, like any batch.

use std::sync::Arc;

use simulate_common::api::ApiError;
use simulate_common::api::arena::{Answer, ArenaCommand, encode_answer};
use simulate_common::api::replies::arena::ArenaActed;
use simulate_games::Action;
use simulate_games::arena::{AgentId, Refusal, TableId, Turn};

use super::driver::Driver;
use super::live::Live;
use super::{admission, json};
use crate::shard::now_ms;
use crate::txn::Txn;

pub async fn execute(txn: &mut Txn, command: ArenaCommand) -> Result<Vec<u8>, ApiError> {
    let live = Live::wake(&txn.context.shard).map_err(|refusal| txn.abandon(refusal))?;
    let answer = match command {
        ArenaCommand::Issue { quota, pass, secret } => admission::issue(txn, quota, pass, secret).await?,
        ArenaCommand::Join(join) => admission::join(txn, &live, *join).await?,
        ArenaCommand::Leave(agent) => {
            let left = live.in_lobby(txn, move |lobby, live| lobby.leave(agent, now_ms(), &live.rules));
            left.await?.map(|()| json(&serde_json::json!({ "ok": true })))
        }
        ArenaCommand::Follow(table) => follow(txn, &live, table).await.map(|()| Ok(json(&())))?,
        ArenaCommand::Act { table, agent, turn, action } => {
            act(txn, &live, table, agent, turn, action).await?
        }
    };
    Ok(encode_answer(&answer))
}

async fn follow(txn: &mut Txn, live: &Arc<Live>, id: TableId) -> Result<(), ApiError> {
    let Some(roster) = live.in_lobby(txn, move |lobby, _| lobby.roster(id)).await? else { return Ok(()) };
    let followed = live.at_table(txn, id, move |table, journal, live| {
        if table.follow(&roster, now_ms(), &live.rules) {
            journal.rewrite();
        }
    });
    followed.await.map(drop)
}

async fn act(
    txn: &mut Txn,
    live: &Arc<Live>,
    id: TableId,
    agent: AgentId,
    turn: Turn,
    action: Action,
) -> Result<Answer, ApiError> {
    let acted = live.at_table(txn, id, move |table, journal, live| {
        journal.append(&table.act(agent, turn, action.into(), live.time(), &live.rules)?);
        let Turn { hand, revision } = table.turn();
        Ok(json(&ArenaActed { ok: true, hand, revision }))
    });
    let answer = acted.await?.unwrap_or_else(|| Err(Refusal::not_dealt_in()));
    if answer.is_ok() {
        Driver::of(live, id).stir();
    }
    Ok(answer)
}
