//! `/v1/games`, which needs no shard.

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::routing::get;
use serde::Serialize;
use simulate_common::api::matches::find_game;
use simulate_games::{GAMES, GameType};

use crate::Gateway;
use crate::http::Reply;

pub fn routes() -> Router<Arc<Gateway>> {
    Router::new().route("/v1/games", get(list)).route("/v1/games/{game}", get(describe))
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

fn json(value: &impl Serialize) -> Reply {
    Reply::json(200, serde_json::to_vec(value).expect("descriptions are plain data"))
}
