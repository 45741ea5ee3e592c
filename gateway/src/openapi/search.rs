//! `peek`, as a route and as a batch operation.
#![expect(dead_code, reason = "these items only carry their descriptions")]

use simulate_common::api::replies::search::PeekReply;
use simulate_common::api::search::Peek;
use utoipa::OpenApi;
use utoipa::openapi::OpenApi as Document;

use super::batch::add_operation;
use super::matches::{ID, MatchId, NO_MATCH};

#[derive(OpenApi)]
#[openapi(paths(peek))]
struct Search;

pub fn document() -> Document {
    let mut document = Search::openapi();
    add_operation::<Peek>(&mut document, "peek", &[ID]);
    document
}

/// Look ahead
///
/// Gives the state after each line, and the mean of random playouts from it. Nothing is stored.
#[utoipa::path(post, path = "/v1/matches/{id}/peek", tag = "matches", params(MatchId),
    request_body(content = Option<Peek>, example = json!({"lines": [["e4"], ["d4", "d5"]], "playouts": 100, "seed": 1})),
    responses(
        (status = 200, description = "A result for each line.", body = PeekReply),
        (status = 403, description = "`hidden_information`: a running poker session match needs `resample` for the seat to act."),
        (status = 404, description = NO_MATCH),
        (status = 409, description = "`game_over`: a line goes past the end of the match."),
        (status = 413, description = "`step_budget_exceeded`: too many moves. `batch_too_large`: too many lines, or too large a result."),
        (status = 422, description = "`illegal_action`: the message names the line, and says why."),
    ),
)]
fn peek() {}
