//! `/v1/games` and `/v1/bots`, which need no shard.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::routing::get;
use serde::Serialize;
use simulate_common::api::matches::find_game;
use simulate_games::{GAMES, GameType, bots};

use crate::Gateway;
use crate::http::Reply;

pub fn routes() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/v1/games", get(list))
        .route("/v1/games/{game}", get(describe))
        .route("/v1/bots", get(list_bots))
}

#[derive(Serialize)]
struct GameList {
    games: &'static [&'static GameType],
}

async fn list() -> Reply {
    json(&GameList { games: GAMES })
}

async fn describe(name: Result<Path<String>, PathRejection>) -> Result<Reply, Reply> {
    Ok(json(find_game(&name.map(|name| name.0).unwrap_or_default())?))
}

async fn list_bots() -> Reply {
    let by_game: BTreeMap<_, _> = GAMES.iter().map(|game| (game.name, bots::of(game))).collect();
    json(&BTreeMap::from([("bots", by_game)]))
}

fn json(value: &impl Serialize) -> Reply {
    Reply::json(200, serde_json::to_vec(value).expect("descriptions are plain data"))
}
