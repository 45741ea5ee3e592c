//! The routes that give games whole.
#![expect(dead_code, reason = "these items only carry their descriptions")]

use simulate_common::api::ViewName;
use simulate_common::api::replies::replays::{Estimates, Positions};
use utoipa::OpenApi;
use utoipa::openapi::OpenApi as Document;

const NO_MATCH: &str = "`not_found`: no match has this id.";
const NO_SESSION: &str = "`not_found`: no session has this id.";
const HIDDEN: &str = "`hidden_information`: this is a poker session's match, and it is still running.";
const WRONG_FORMAT: &str = "The format is another game's, or the game is Connect Four, which has none.";
const TOO_LARGE: &str = "`batch_too_large`: ask for fewer matches, with `offset` and `limit`.";

#[derive(OpenApi)]
#[openapi(
    paths(export_match, export_session, get_positions, get_estimates),
    tags((name = "replays", description = "Games as files, and what the pages at /view/{id} draw")),
)]
struct Exports;

pub fn document() -> Document {
    Exports::openapi()
}

/// Export a match
///
/// Chess as PGN, Go as SGF, and poker's finished hands as PHH. A match that may last several hands comes as `phhs`.
#[utoipa::path(get, path = "/v1/matches/{id}/export", tag = "replays",
    params(
        ("id" = String, Path, description = "The match's id."),
        ("format" = Option<String>, Query, description = "`pgn`, `sgf`, `phh` or `phhs`. By default the game's own."),
    ),
    responses(
        (status = 200, description = "The file.", content(
            (String = "application/x-chess-pgn"), (String = "application/x-go-sgf"), (String = "application/toml"),
        )),
        (status = 400, description = WRONG_FORMAT),
        (status = 403, description = HIDDEN),
        (status = 404, description = NO_MATCH),
    ),
)]
fn export_match() {}

/// Export a session
///
/// Its finished matches in one file, in schedule order. Poker comes as `phhs`.
#[utoipa::path(get, path = "/v1/sessions/{id}/export", tag = "replays",
    params(
        ("id" = String, Path, description = "The session's id."),
        ("format" = Option<String>, Query, description = "`pgn`, `sgf`, `phh` or `phhs`. By default the game's own."),
        ("offset" = Option<u64>, Query, description = "Finished matches to skip, as for `/results`."),
        ("limit" = Option<u64>, Query, minimum = 1, description = "Finished matches to take. By default all the rest."),
    ),
    responses(
        (status = 200, description = "The file.",
            content(
                (String = "application/x-chess-pgn"), (String = "application/x-go-sgf"), (String = "application/toml"),
            ),
            headers(("Simulate-Missing-Matches" = u64, description = "Matches left out as deleted or expired.")),
        ),
        (status = 400, description = WRONG_FORMAT),
        (status = 404, description = NO_SESSION),
        (status = 413, description = TOO_LARGE),
    ),
)]
fn export_session() {}

/// Read a match's positions
///
/// The observation after each ply, with the action that led to it.
#[utoipa::path(get, path = "/v1/matches/{id}/positions", tag = "replays",
    params(
        ("id" = String, Path, description = "The match's id."),
        ("offset" = Option<u64>, Query, description = "The first ply. By default 0, the starting position."),
        ("limit" = Option<u64>, Query, minimum = 1, maximum = 1000, description = "By default 1,000."),
        ("view" = Option<ViewName>, Query, description = "Whose hole cards to show."),
    ),
    responses(
        (status = 200, description = "The positions.", body = Positions),
        (status = 403, description = HIDDEN),
        (status = 404, description = NO_MATCH),
    ),
)]
fn get_positions() {}

/// Read how a session's estimates settled
///
/// Each agent's score or win rate, with its 95% interval, over more and more of the scored matches.
#[utoipa::path(get, path = "/v1/sessions/{id}/estimates", tag = "replays",
    params(("id" = String, Path, description = "The session's id.")),
    responses((status = 200, description = "The estimates.", body = Estimates), (status = 404, description = NO_SESSION)),
)]
fn get_estimates() {}
