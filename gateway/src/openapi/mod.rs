//! `/openapi.json`, and `/reference`, which shows it.
//!
//! Each feature describes its routes in one file, listed in [`FEATURES`]. `conventions` then adds what all of
//! `/v1` has in common.

mod arena;
mod batch;
mod conventions;
mod exports;
mod matches;
mod reference;
mod research;
mod search;
mod server;
mod sessions;
mod vectors;

use std::sync::LazyLock;

use axum::Router;
use axum::routing::get;
use bytes::Bytes;
use utoipa::OpenApi;
use utoipa::openapi::OpenApi as Document;

use crate::http::Reply;

/// In the order that the reference shows them.
const FEATURES: &[fn() -> Document] = &[
    batch::document, //
    matches::document,
    search::document,
    vectors::document,
    sessions::document,
    arena::document,
    exports::document,
    server::document,
];

#[derive(OpenApi)]
#[openapi(info(
    title = "simulate",
    description = "Chess, Go, no-limit hold'em and Connect Four over HTTP, in batches. \
                   The [guide](/) explains the ideas and has worked examples.\n\n\
                   A request's unknown fields are refused, and `null` means absent. \
                   Later releases may add fields to replies, and new error codes."
))]
struct Introduction;

static JSON: LazyLock<Bytes> = LazyLock::new(|| {
    let document = FEATURES.iter().fold(Introduction::openapi(), |all, feature| all.merge_from(feature()));
    let mut document = serde_json::to_value(document).expect("a document is plain data");
    batch::list_operations(&mut document);
    conventions::apply(&mut document);
    research::describe(&mut document);
    arena::complete(&mut document);
    document.to_string().into()
});

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    reference::routes().route("/openapi.json", get(async || Reply::json(200, JSON.clone())))
}
