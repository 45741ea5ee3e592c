//! The list of games, and the health checks.
#![expect(dead_code, reason = "these items only carry their descriptions")]

use simulate_common::api::replies::{BotList, ErrorReply, GameDescription, GameList, Health};
use utoipa::OpenApi;
use utoipa::openapi::OpenApi as Document;

#[derive(OpenApi)]
#[openapi(
    paths(list_games, describe_game, list_bots, health, livez),
    tags((name = "server", description = "What this server offers, and whether it is well")),
)]
struct Server;

pub fn document() -> Document {
    Server::openapi()
}

/// List the games
#[utoipa::path(get, path = "/v1/games", tag = "server", responses(
    (status = 200, description = "Every game, with its rules, actions and options.", body = GameList),
))]
fn list_games() {}

/// Describe a game
#[utoipa::path(get, path = "/v1/games/{game}", tag = "server",
    params(("game" = String, Path, description = "The game's name.", example = "chess")),
    responses(
        (status = 200, description = "Its rules, actions and options.", body = GameDescription),
        (status = 400, description = "`unknown_game`: no game has this name."),
    ),
)]
fn describe_game() {}

/// List the built-in bots
#[utoipa::path(get, path = "/v1/bots", tag = "server", responses(
    (status = 200, description = "Each game's bots.", body = BotList),
))]
fn list_bots() {}

/// Check that the server is ready
#[utoipa::path(get, path = "/health", tag = "server", responses(
    (status = 200, description = "Every match can be reached.", body = Health),
    (status = 503, description = "`unavailable`: some cannot.", body = ErrorReply),
))]
fn health() {}

/// Check that the process is alive
#[utoipa::path(get, path = "/livez", tag = "server", responses(
    (status = 200, description = "The process answers, whatever the state of the shards and the store.", body = Health),
))]
fn livez() {}
