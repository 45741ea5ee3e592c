//! The only place where the shard's machinery meets the kinds of entity.

use std::sync::Arc;

use simulate_common::api::research::quota_of;
use simulate_common::api::{ApiError, Command, Id, Kind, LockKey, Operation, Query};
use simulate_proto::Refusal;

use crate::shard::Shard;
use crate::txn::Txn;
use crate::{arena, exports, matches, replies, research, search, sessions};

/// Runs one operation, and returns the bytes of its result.
pub async fn execute(txn: &mut Txn, operation: Operation) -> Result<Vec<u8>, ApiError> {
    let Operation { index, id, makes, command } = operation;
    match command {
        Command::Arena(command) => arena::execute(txn, command).await,
        Command::Export(command) => exports::execute(txn, id, command).await,
        Command::Match(command) => matches::execute(txn, index, id, makes, command).await,
        Command::Peek(request) => search::peek(txn, index, id, *request).await,
        Command::Reply(command) => replies::execute(txn, id, command).await,
        Command::Vector(command) => crate::vectors::execute(txn, index, id, command).await,
        Command::Research(command) => research::execute(txn, id, makes, command).await,
        Command::Session(command) => Box::pin(sessions::execute(txn, index, id, command)).await,
    }
}

/// What [`expire`] needs locked.
pub fn expiry_locks(id: Id) -> impl Iterator<Item = LockKey> {
    [id].into_iter().chain((id.kind() == Kind::Environment).then(|| quota_of(id))).map(Id::lock_key)
}

/// Answers a query with the bytes of its result.
pub async fn answer(shard: &Arc<Shard>, query: Query) -> Result<Result<Vec<u8>, ApiError>, Refusal> {
    match query {
        Query::Arena(query) => arena::answer(shard, query).await,
    }
}

/// Removes an entity whose time has run out, with whatever depends on it.
pub async fn expire(txn: &mut Txn, id: Id) -> Result<(), ApiError> {
    match id.kind() {
        Kind::Feed => arena::expire_feed(txn, id).await,
        Kind::Lobby | Kind::Table | Kind::Ratings | Kind::Note => txn.delete(id).await,
        Kind::Match | Kind::Reply => txn.delete(id).await,
        Kind::Vector | Kind::VectorMemory => crate::vectors::delete(txn, id).await,
        Kind::Environment => research::expire(txn, id).await,
        Kind::Quota | Kind::Suite | Kind::Published => txn.delete(id).await,
        Kind::Session => sessions::delete(txn, id).await,
    }
}
