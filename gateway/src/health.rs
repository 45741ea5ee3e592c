//! `/health` says whether every request could be served now, and `/livez` only that this process answers.

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::State;
use axum::routing::get;
use simulate_common::api::Code;

use crate::Gateway;
use crate::http::Reply;

pub fn routes() -> Router<Arc<Gateway>> {
    Router::new().route("/health", get(health)).route("/livez", get(async || ok()))
}

fn ok() -> Reply {
    Reply::json(200, r#"{"status":"ok"}"#)
}

async fn health(State(gateway): State<Arc<Gateway>>) -> Result<Reply, Reply> {
    let cluster = gateway.directory.newer_than(Instant::now()).await?;
    let partitions = gateway.store.partitions();
    let unowned = (0..partitions).filter(|number| cluster.live_owner(*number).is_none()).count();
    let damaged: usize = cluster.members.iter().map(|member| member.damaged.len()).sum();
    match (unowned, damaged) {
        (0, 0) => Ok(ok()),
        (0, _) => {
            Err(Code::Unavailable.because(format!("{damaged} of {partitions} partitions are damaged")).into())
        }
        _ => Err(Code::Unavailable
            .because(format!("{unowned} of {partitions} partitions have no shard"))
            .into()),
    }
}
