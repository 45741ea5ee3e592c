//! The `/v1` API. Each operation is a [`Verb`], which serves both batches and its own endpoint.

mod batch;
mod call;
mod exports;
mod games;
mod matches;
mod search;
mod sessions;
mod single;
mod vectors;
mod verb;

use std::sync::Arc;

use axum::Router;
use axum::routing::post;

use self::verb::Verb;
use crate::Gateway;

/// Every `op` of a batch.
const VERBS: &[&[&Verb]] = &[
    matches::VERBS, //
    search::VERBS,
    sessions::VERBS,
];

pub fn routes() -> Router<Arc<Gateway>> {
    Router::new() //
        .route("/v1/batch", post(batch::batch))
        .merge(exports::routes())
        .merge(games::routes())
        .merge(matches::routes())
        .merge(search::routes())
        .merge(vectors::routes())
        .merge(sessions::routes())
}
