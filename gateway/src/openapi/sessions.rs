//! The routes and batch operations of a session.
#![expect(dead_code, reason = "these items only carry their descriptions")]

use simulate_common::api::replies::DeleteReply;
use simulate_common::api::replies::sessions::{NextReply, ResultsPage, Session};
use simulate_common::api::sessions::{CreateSession, DeleteSession, GetSession, Next};
use utoipa::openapi::OpenApi as Document;
use utoipa::{IntoParams, OpenApi};

use super::batch::{Field, LABEL, add_operation};

const NO_SESSION: &str = "`not_found`: no session has this id.";
const SESSION: Field = Field {
    name: "session",
    required: true,
    description: "A session's id, or `@label` for one made earlier in the batch.",
};

#[derive(OpenApi)]
#[openapi(
    paths(create_session, get_session, next, list_results, delete_session),
    tags((name = "sessions", description = "Measure agents against each other or against bots")),
)]
struct Sessions;

pub fn document() -> Document {
    let mut document = Sessions::openapi();
    add_operation::<CreateSession>(&mut document, "create_session", &[LABEL]);
    add_operation::<Next>(&mut document, "next", &[SESSION]);
    add_operation::<GetSession>(&mut document, "session", &[SESSION]);
    add_operation::<DeleteSession>(&mut document, "delete_session", &[SESSION]);
    document
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
struct SessionId {
    /// The session's id.
    id: String,
}

/// Create a session
#[utoipa::path(post, path = "/v1/sessions", tag = "sessions",
    request_body(
        content = CreateSession,
        example = json!({"game": "poker", "agents": ["mine", "bot:tight"], "matches": 4000, "seed": 1}),
    ),
    responses(
        (status = 201, description = "The new session. No match has started.", body = Session),
        (status = 400, description = "`unknown_game`. `invalid_config`: an option is unknown or out of range."),
    ),
)]
fn create_session() {}

/// Read a session's progress and report
#[utoipa::path(get, path = "/v1/sessions/{id}", tag = "sessions",
    params(SessionId, ("report" = Option<bool>, Query, description = "False leaves the report out.")),
    responses(
        (status = 200, description = "The session.", body = Session),
        (status = 404, description = NO_SESSION),
    ),
)]
fn get_session() {}

/// Start the next matches
///
/// Bots move at once, so each match is waiting for one of your agents, or has finished. Fewer than `count` start
/// when time or room runs out.
#[utoipa::path(post, path = "/v1/sessions/{id}/next", tag = "sessions", params(SessionId),
    request_body(content = Option<Next>, example = json!({"count": 10})),
    responses(
        (status = 200, description = "The matches that have started.", body = NextReply),
        (status = 403, description = "`hidden_information`: poker matches show only the `current` view."),
        (status = 404, description = NO_SESSION),
    ),
)]
fn next() {}

/// List a session's results
#[utoipa::path(get, path = "/v1/sessions/{id}/results", tag = "sessions",
    params(
        SessionId,
        ("offset" = Option<u64>, Query, description = "Finished matches to skip."),
        ("limit" = Option<u32>, Query, description = "1,000 unless given, and by default up to 10,000."),
    ),
    responses(
        (status = 200, description = "The finished matches, in schedule order.", body = ResultsPage),
        (status = 404, description = NO_SESSION),
    ),
)]
fn list_results() {}

/// Delete a session
///
/// Its results and its unfinished matches go with it. Finished matches stay until they expire.
#[utoipa::path(delete, path = "/v1/sessions/{id}", tag = "sessions", params(SessionId), responses(
    (status = 200, description = "The session is gone.", body = DeleteReply),
    (status = 404, description = NO_SESSION),
))]
fn delete_session() {}
