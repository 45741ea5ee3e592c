//! The routes of a vector.
#![expect(dead_code, reason = "these items only carry their descriptions")]

use simulate_common::api::Whole;
use simulate_common::api::replies::DeleteReply;
use simulate_common::api::replies::vectors::{Frame, Vector};
use simulate_common::api::vectors::{CreateVector, FrameFormat, ResetVector};
use utoipa::openapi::OpenApi as Document;
use utoipa::{IntoParams, OpenApi, ToSchema};

const NO_VECTOR: &str = "`not_found`: no vector has this id.";
const FRAME: &str =
    "Where the games stand, and what the last step did. [Vectors](/vectors.md) lists the tensors.";
const MISMATCH: &str =
    "`step_mismatch`: the vector is not at `expect_step`, and this is not its last request again.";
const TOO_LARGE: &str = "`batch_too_large`: the frame is too large for JSON.";
const NEVER_TO_MOVE: &str = "`invalid_config`: episode after episode ended before you had a move.";

#[derive(OpenApi)]
#[openapi(
    paths(create_vector, get_vector, step_vector, reset_vector, get_frame, delete_vector),
    tags((name = "vectors", description = "Many games stepped at once, as tensors")),
)]
struct Vectors;

pub fn document() -> Document {
    Vectors::openapi()
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
struct VectorId {
    /// The vector's id.
    id: String,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
struct Format {
    /// Without it, JSON if `Accept` names `application/json`, and otherwise safetensors.
    #[param(inline)]
    format: Option<FrameFormat>,
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
struct Safetensors(Vec<u8>);

#[derive(ToSchema, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct StepVector {
    /// One action index for each game.
    actions: Vec<u16>,
    /// Refuse unless the vector is at this step. Repeating the last request gives its reply again.
    expect_step: Option<Whole>,
}

/// Create a vector
#[utoipa::path(post, path = "/v1/vectors", tag = "vectors",
    request_body(content = CreateVector, example = json!({"game": "connect4", "count": 2})),
    responses(
        (status = 201, description = "The new vector.", body = Vector),
        (status = 400, description = "`unknown_game`. `invalid_config`: an option is wrong, or you never get a move."),
    ),
)]
fn create_vector() {}

/// Describe a vector
#[utoipa::path(get, path = "/v1/vectors/{id}", tag = "vectors", params(VectorId),
    responses((status = 200, description = "The vector.", body = Vector), (status = 404, description = NO_VECTOR)),
)]
fn get_vector() {}

/// Take one action in every game
///
/// As safetensors, the body holds one integer tensor, `actions`, and `expect_step` goes in the query.
#[utoipa::path(post, path = "/v1/vectors/{id}/step", tag = "vectors",
    params(VectorId, Format, ("expect_step" = Option<u64>, Query, description = "For a safetensors body.")),
    request_body(content(
        (StepVector = "application/json", example = json!({"actions": [3, 4], "expect_step": 0})),
        (Safetensors = "application/octet-stream"),
    )),
    responses(
        (status = 200, description = FRAME,
            content((Frame = "application/json"), (Safetensors = "application/octet-stream"))),
        (status = 400, description = NEVER_TO_MOVE),
        (status = 404, description = NO_VECTOR),
        (status = 409, description = MISMATCH),
        (status = 413, description = TOO_LARGE),
        (status = 422, description = "`illegal_action`: the message names the game, and no game moved."),
    ),
)]
fn step_vector() {}

/// Start every game again
#[utoipa::path(post, path = "/v1/vectors/{id}/reset", tag = "vectors", params(VectorId, Format),
    request_body(content = Option<ResetVector>, example = json!({"seed": 1})),
    responses(
        (status = 200, description = FRAME,
            content((Frame = "application/json"), (Safetensors = "application/octet-stream"))),
        (status = 400, description = NEVER_TO_MOVE),
        (status = 404, description = NO_VECTOR),
        (status = 409, description = MISMATCH),
        (status = 413, description = TOO_LARGE),
    ),
)]
fn reset_vector() {}

/// Read the latest frame
#[utoipa::path(get, path = "/v1/vectors/{id}/frame", tag = "vectors", params(VectorId, Format),
    responses(
        (status = 200, description = FRAME,
            content((Frame = "application/json"), (Safetensors = "application/octet-stream"))),
        (status = 404, description = NO_VECTOR),
        (status = 413, description = TOO_LARGE),
    ),
)]
fn get_frame() {}

/// Delete a vector
#[utoipa::path(delete, path = "/v1/vectors/{id}", tag = "vectors", params(VectorId),
    responses((status = 200, description = "It is gone.", body = DeleteReply), (status = 404, description = NO_VECTOR)),
)]
fn delete_vector() {}
