//! The `/api/poker` routes.

mod call;
mod failure;
mod identity;
mod join;
mod play;
mod public;
mod settings;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use axum::Router;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL};
use axum::http::{HeaderValue, Uri};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::{any, get, post};
use simulate_common::api::Code;
use simulate_games::json::excerpt;

use self::failure::Failure;
pub use self::join::{ArenaChallengeRequest, ArenaInviteRequest, ArenaJoinRequest};
pub use self::play::ArenaActionRequest;
pub use self::settings::ArenaSettings;
use crate::Gateway;

/// A gateway's part in the arena.
pub struct Arena {
    pub settings: ArenaSettings,
    /// Set by the first poker request.
    attending: AtomicBool,
}

impl Arena {
    pub fn new(settings: ArenaSettings) -> Self {
        Self { settings, attending: AtomicBool::new(false) }
    }
}

pub fn routes(settings: &ArenaSettings) -> Router<Arc<Gateway>> {
    if !settings.poker_enabled {
        let off = async || Failure::from(Code::NotFound.because("the poker arena is switched off here"));
        return Router::new().route("/api/poker/{*route}", any(off));
    }
    let public = Router::new()
        .route("/api/poker/status", get(public::status))
        .route("/api/poker/tables", get(public::tables))
        .route("/api/poker/broadcast", get(public::broadcast))
        .route("/api/poker/ratings", get(public::ratings))
        .layer(map_response(async |response| with(response, ACCESS_CONTROL_ALLOW_ORIGIN, "*")));
    public
        .route("/api/poker/challenge", post(join::challenge))
        .route("/api/poker/guest/invite", post(join::invite))
        .route("/api/poker/join", post(join::join))
        .route("/api/poker/observation", get(play::observation))
        .route("/api/poker/action", post(play::action))
        .route("/api/poker/leave", post(play::leave))
        .route("/api/poker/{*route}", any(no_route))
        .method_not_allowed_fallback(wrong_method)
        .layer(map_response(async |response| with(response, CACHE_CONTROL, "no-store")))
}

fn with(mut response: Response, name: axum::http::HeaderName, value: &'static str) -> Response {
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}

async fn no_route(uri: Uri) -> Failure {
    Code::NotFound
        .because(format!("there is no route '{}': /reference lists them all", excerpt(uri.path())))
        .into()
}

async fn wrong_method() -> Failure {
    Code::MethodNotAllowed.because("this route takes only the methods in the Allow header").into()
}
