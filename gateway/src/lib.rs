//! HTTP routes, and the planning and committing of batches.

mod arena;
mod cluster;
mod gateway;
mod health;
pub mod http;
pub mod openapi;
pub mod pages;
pub mod research;
mod telemetry;
mod v1;

use std::sync::Arc;

use axum::Router;

pub use arena::ArenaSettings;
pub use cluster::{Connect, Transport, over_tcp, transport};
pub use gateway::Gateway;

pub fn router(gateway: Arc<Gateway>, research: research::ResearchSettings) -> Router {
    let routes = Router::new() //
        .merge(v1::routes())
        .merge(research::routes(gateway.clone(), research))
        .merge(arena::routes(&gateway.arena.settings))
        .merge(health::routes())
        .merge(pages::routes());
    telemetry::watch(&gateway);
    http::with_fallbacks(routes.with_state(gateway)).layer(axum::middleware::from_fn(telemetry::observe))
}
