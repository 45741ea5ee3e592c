//! The routes and batch operations of a match.
#![expect(dead_code, reason = "these items only carry their descriptions")]

use simulate_common::api::ViewName;
use simulate_common::api::matches::{Act, Create, Delete, Forfeit, Fork, Get, Rollout};
use simulate_common::api::replies::{ActReply, DeleteReply, ForfeitReply, RolloutReply, State};
use utoipa::openapi::OpenApi as Document;
use utoipa::{IntoParams, OpenApi};

use super::batch::{Field, LABEL, add_operation};

pub const NO_MATCH: &str = "`not_found`: no match has this id.";
pub const HIDDEN: &str = "`hidden_information`: a running poker match of a session shows only the `current` view, and has no copies.";
pub const ID: Field = Field {
    name: "id",
    required: true,
    description: "A match's id, or `@label` for one made earlier in the batch.",
};

#[derive(OpenApi)]
#[openapi(
    paths(create_match, get_match, act, rollout, fork, forfeit, delete_match),
    tags((name = "matches", description = "One operation on one match")),
)]
struct Matches;

pub fn document() -> Document {
    let mut document = Matches::openapi();
    add_operation::<Create>(&mut document, "create", &[LABEL]);
    add_operation::<Get>(&mut document, "get", &[ID]);
    add_operation::<Act>(&mut document, "act", &[ID]);
    add_operation::<Rollout>(&mut document, "rollout", &[ID]);
    add_operation::<Fork>(&mut document, "fork", &[ID, LABEL]);
    add_operation::<Forfeit>(&mut document, "forfeit", &[ID]);
    add_operation::<Delete>(&mut document, "delete", &[ID]);
    document
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct MatchId {
    /// The match's id.
    id: String,
}

/// Create a match
#[utoipa::path(post, path = "/v1/matches", tag = "matches",
    request_body(content = Create, example = json!({"game": "chess"})),
    responses(
        (status = 201, description = "The new match.", body = State),
        (status = 400, description = "`unknown_game`. `invalid_config`: an option is unknown or out of range."),
    ),
)]
fn create_match() {}

/// Read a match
#[utoipa::path(get, path = "/v1/matches/{id}", tag = "matches",
    params(
        MatchId,
        ("view" = Option<ViewName>, Query, description = "Whose hole cards to show."),
        ("history" = Option<bool>, Query, description = "Adds the moves so far or, in poker, the finished hands."),
    ),
    responses(
        (status = 200, description = "The match.", body = State),
        (status = 403, description = HIDDEN),
        (status = 404, description = NO_MATCH),
    ),
)]
fn get_match() {}

/// Play one or more actions
///
/// Give either `action` or `actions`. If any is refused, none is applied.
#[utoipa::path(post, path = "/v1/matches/{id}/actions", tag = "matches", params(MatchId),
    request_body(content = Act, example = json!({"action": "e2e4"})),
    responses(
        (status = 200, description = "The match after the actions.", body = ActReply),
        (status = 403, description = HIDDEN),
        (status = 404, description = NO_MATCH),
        (status = 409, description = "`ply_mismatch`, `game_over` or `not_your_turn`."),
        (status = 413, description = "`step_budget_exceeded`: too many actions."),
        (status = 422, description = "`illegal_action`: the message says why."),
    ),
)]
fn act() {}

/// Play random moves
#[utoipa::path(post, path = "/v1/matches/{id}/rollout", tag = "matches", params(MatchId),
    request_body(content = Option<Rollout>, example = json!({"steps": 10, "seed": 1})),
    responses(
        (status = 200, description = "The moves, and the match after them.", body = RolloutReply),
        (status = 403, description = HIDDEN),
        (status = 404, description = NO_MATCH),
        (status = 409, description = "`game_over`. `session_match`: a session is scoring this match."),
        (status = 413, description = "`step_budget_exceeded`: ask for fewer `steps`."),
    ),
)]
fn rollout() {}

/// Copy a match
///
/// The copy has its parent's position, history, returns and agents, and is independent from then on.
#[utoipa::path(post, path = "/v1/matches/{id}/fork", tag = "matches", params(MatchId),
    request_body(content = Option<Fork>, example = json!({})),
    responses(
        (status = 201, description = "The copy.", body = State),
        (status = 403, description = HIDDEN),
        (status = 404, description = NO_MATCH),
    ),
)]
fn fork() {}

/// Forfeit the seat to act
///
/// It loses a board game, and folds a poker hand. Use it for an agent that has crashed or hung.
#[utoipa::path(post, path = "/v1/matches/{id}/forfeit", tag = "matches", params(MatchId),
    request_body(content = Option<Forfeit>, example = json!({"reason": "crash"})),
    responses(
        (status = 200, description = "The match after the forfeit.", body = ForfeitReply),
        (status = 403, description = HIDDEN),
        (status = 404, description = NO_MATCH),
        (status = 409, description = "`ply_mismatch`, `game_over` or `not_your_turn`."),
    ),
)]
fn forfeit() {}

/// Delete a match
#[utoipa::path(delete, path = "/v1/matches/{id}", tag = "matches", params(MatchId), responses(
    (status = 200, description = "The match is gone.", body = DeleteReply),
    (status = 404, description = NO_MATCH),
    (status = 409, description = "`session_match`: a session is waiting for this match to finish."),
))]
fn delete_match() {}
