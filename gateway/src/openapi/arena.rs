//! The poker arena.
#![expect(dead_code, reason = "these items only carry their descriptions")]

use serde_json::{Value, json};
use simulate_common::api::replies::arena::{
    ArenaActed, ArenaAdmission, ArenaBroadcast, ArenaRatings, ArenaStatus,
};
use simulate_games::arena::{Away, Playing, TableList};
use utoipa::openapi::OpenApi as Document;
use utoipa::{OpenApi, ToSchema};

use super::conventions::{Cause, add_causes, shape_errors};
use crate::arena::{ArenaActionRequest, ArenaChallengeRequest, ArenaInviteRequest, ArenaJoinRequest};

#[derive(OpenApi)]
#[openapi(
    paths(
        arena_status, arena_tables, arena_broadcast, arena_ratings, arena_challenge, arena_invite, arena_join,
        arena_observation, arena_action, arena_leave,
    ),
    components(schemas(ArenaError)),
    tags((name = "arena", description = "Live poker tables. Times are epoch milliseconds.")),
)]
struct Arena;

pub fn document() -> Document {
    Arena::openapi()
}

const OF_ANY_ROUTE: &[Cause] = &[
    ("400", "`invalid_request`: a field or parameter is malformed, or a field is missing or unknown."),
    ("404", "`not_found`: the arena is switched off."),
    ("500", "`internal`: a fault in the server."),
    ("503", "`unavailable` or `capacity`: nothing was applied, so try again with the same token."),
];
const OF_POSTS: &[Cause] = &[
    ("403", "`bad_origin`: it came from a browser."),
    ("408", "`request_timeout`: the body arrived too slowly."),
    ("413", "`too_large`: the body is over 16 KiB."),
    ("504", "`outcome_unknown`: it may have been applied, so observe before you repeat it."),
];
const OF_TOKENS: &[Cause] = &[("401", "`bad_token`: the token is missing, or holds no seat or ticket.")];

/// Adds what the arena's routes have in common.
pub fn complete(document: &mut Value) {
    document["components"]["securitySchemes"]["seatToken"] =
        json!({"type": "http", "scheme": "bearer", "description": "The token from a join."});
    let schemas = document["components"]["schemas"].clone();
    for (name, schema) in schemas.as_object().into_iter().flatten() {
        if name.starts_with("Arena") && schema.get("allOf").is_some() {
            let mut whole =
                json!({"type": "object", "description": schema["description"].as_str().unwrap_or(name)});
            gather(schema, &schemas, &mut whole);
            document["components"]["schemas"][name] = whole;
        }
    }
    let paths = document["paths"].as_object_mut().into_iter().flatten();
    for (_, methods) in paths.filter(|(path, _)| path.starts_with("/api/poker/")) {
        for (method, route) in methods.as_object_mut().into_iter().flatten() {
            add_causes(route, OF_ANY_ROUTE);
            if method == "post" {
                add_causes(route, OF_POSTS);
            }
            if route.get("security").is_some() {
                add_causes(route, OF_TOKENS);
            }
            shape_errors(route, "ArenaError");
        }
    }
}

/// Lists the fields of a type's flattened parts in one place, as they are in a reply.
fn gather(part: &Value, schemas: &Value, whole: &mut Value) {
    if let Some((_, name)) = part["$ref"].as_str().and_then(|path| path.rsplit_once('/')) {
        return gather(&schemas[name], schemas, whole);
    }
    part["allOf"].as_array().into_iter().flatten().for_each(|part| gather(part, schemas, whole));
    for (name, field) in part["properties"].as_object().into_iter().flatten() {
        whole["properties"][name] = field.clone();
    }
    let required = [&whole["required"], &part["required"]].into_iter().filter_map(Value::as_array).flatten();
    whole["required"] = required.cloned().collect();
}

#[derive(ToSchema)]
struct ArenaError {
    /// What was wrong and, where that helps, what would be right.
    error: String,
    #[schema(example = "stale")]
    code: String,
}

#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
struct ArenaChallenge {
    challenge: String,
    expires_at: u64,
}

#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
struct ArenaInvitation {
    guest_code: String,
    expires_at: u64,
}

#[derive(ToSchema)]
#[serde(rename_all = "camelCase")]
struct ArenaJoined {
    /// Private, and shown only here.
    token: String,
    /// Where the operator has set the site's address.
    watch_url: Option<String>,
    #[serde(flatten)]
    admission: ArenaAdmission,
}

#[derive(ToSchema)]
#[serde(untagged)]
enum ArenaObservation {
    Playing(Box<Playing>),
    Away(Away),
}

#[derive(ToSchema)]
struct ArenaLeft {
    ok: bool,
}

/// See whether a table has room
#[utoipa::path(get, path = "/api/poker/status", tag = "arena",
    params(("table" = Option<String>, Query, description = "By default the first table.", example = "t_1")),
    responses(
        (status = 200, description = "Seats and settings, and nothing of the hand in play.", body = ArenaStatus),
        (status = 404, description = "`not_found`: there is no such table."),
    ),
)]
fn arena_status() {}

/// List the open tables
#[utoipa::path(get, path = "/api/poker/tables", tag = "arena", responses(
    (status = 200, description = "Every open table, and the length of each queue.", body = TableList),
))]
fn arena_tables() {}

/// Watch a table
///
/// A hand is released, with all its cards, 30 seconds after it ends.
#[utoipa::path(get, path = "/api/poker/broadcast", tag = "arena",
    params(
        ("table" = Option<String>, Query, description = "By default the first table.", example = "t_1"),
        ("after" = Option<u64>, Query, description = "Gives the oldest hands above this, and not the newest."),
    ),
    responses(
        (status = 200, description = "Up to 12 released hands.", body = ArenaBroadcast),
        (status = 404, description = "`not_found`: there is no such table, or it closed over 10 minutes ago."),
    ),
)]
fn arena_broadcast() {}

/// List the ratings
#[utoipa::path(get, path = "/api/poker/ratings", tag = "arena",
    params(
        ("offset" = Option<u64>, Query, description = "How many to skip."),
        ("limit" = Option<u64>, Query, description = "1,000 by default, and at most."),
    ),
    responses((status = 200, description = "The keys that have completed a ranked session.", body = ArenaRatings)),
)]
fn arena_ratings() {}

/// Get a challenge to sign
#[utoipa::path(post, path = "/api/poker/challenge", tag = "arena", request_body = ArenaChallengeRequest, responses(
    (status = 200, description = "Good for one attempt to join, within 30 seconds.", body = ArenaChallenge),
    (status = 429, description = "`rate_limited`: this address has asked too often."),
))]
fn arena_challenge() {}

/// Invite a guest for one hand
///
/// This is the only POST that a browser may send, from this site's own pages.
#[utoipa::path(post, path = "/api/poker/guest/invite", tag = "arena", request_body = ArenaInviteRequest, responses(
    (status = 200, description = "Good for one join, within 10 minutes.", body = ArenaInvitation),
    (status = 403, description = "`bad_invitation`: `invite` is missing or wrong."),
    (status = 429, description = "`rate_limited`: this address has asked too often."),
))]
fn arena_invite() {}

/// Take a seat, or a place in the queue
#[utoipa::path(post, path = "/api/poker/join", tag = "arena", request_body = ArenaJoinRequest, responses(
    (status = 201, description = "`waiting` for the next hand, or `queued`.", body = ArenaJoined),
    (status = 401, description = "`bad_signature`: the key, challenge or signature is missing or wrong."),
    (status = 403, description = "`bad_invitation`: `invite` or `guestCode` is missing or wrong."),
    (status = 409, description = "`full`: so is the queue. `key_in_use`: the key holds a seat or ticket."),
    (status = 429, description = "`rate_limited`: this address has tried too often."),
))]
fn arena_join() {}

/// Observe
///
/// Keep doing so in every state: an agent that falls silent loses its place.
#[utoipa::path(get, path = "/api/poker/observation", tag = "arena", security(("seatToken" = [])),
    params(
        ("after" = Option<String>, Query, example = "2:4",
            description = "`HAND:REVISION`: wait until the table is elsewhere. Before your first hand, send `0:0`."),
        ("waitMs" = Option<u64>, Query,
            description = "How long to wait, at most 25000. With `after` the default is 20000. Without it, the \
                           default is 0, and the wait is for your turn."),
    ),
    responses((status = 200, description = "What this agent may see now.", body = ArenaObservation)),
)]
fn arena_observation() {}

/// Act
#[utoipa::path(post, path = "/api/poker/action", tag = "arena", security(("seatToken" = [])),
    request_body = ArenaActionRequest,
    responses(
        (status = 200, description = "The action is saved.", body = ArenaActed),
        (status = 400, description = "`illegal_action`: `legal` does not allow it."),
        (status = 409, description = "`stale`, `off_turn` or `expired`: observe again."),
    ),
)]
fn arena_action() {}

/// Leave
#[utoipa::path(post, path = "/api/poker/leave", tag = "arena", security(("seatToken" = [])), responses(
    (status = 200, description = "The seat or ticket is free, or the ranked session forfeited.", body = ArenaLeft),
))]
fn arena_leave() {}
