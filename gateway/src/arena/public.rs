//! What anybody may read, from any origin.

use simulate_common::api::arena::ArenaQuery;
use simulate_games::arena::{Refusal, TableId};

use super::call::{Call, ask};
use super::failure::Failure;
use crate::http::Reply;

const MAX_RATINGS: u64 = 1000;

pub async fn status(call: Call) -> Result<Reply, Failure> {
    let invite_required = call.settings().invitation().is_some();
    read(&call, ArenaQuery::Status { table: table(&call)?, invite_required }).await
}

pub async fn tables(call: Call) -> Result<Reply, Failure> {
    read(&call, ArenaQuery::Tables).await
}

pub async fn broadcast(call: Call) -> Result<Reply, Failure> {
    read(&call, ArenaQuery::Broadcast { table: table(&call)?, after: call.number("after")? }).await
}

pub async fn ratings(call: Call) -> Result<Reply, Failure> {
    let offset = call.number("offset")?.unwrap_or(0) as usize;
    let limit = call.number("limit")?.unwrap_or(MAX_RATINGS).min(MAX_RATINGS) as usize;
    read(&call, ArenaQuery::Ratings { offset, limit }).await
}

fn table(call: &Call) -> Result<TableId, Refusal> {
    call.parameter("table")
        .map_or(Some(TableId::FIRST), |id| TableId::parse(&id))
        .ok_or_else(Refusal::unknown_table)
}

async fn read(call: &Call, query: ArenaQuery) -> Result<Reply, Failure> {
    Ok(Reply::json(200, ask(&call.gateway, || query.clone()).await?))
}
