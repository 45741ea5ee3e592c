//! `/replay`, which plays a research replay. The server simulates it, so the page knows no rules.

use axum::Router;
use axum::routing::get;

use super::{CSS, HTML, JAVASCRIPT, asset};

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new()
        .route("/replay", get(async || asset(HTML, include_str!("page.html"))))
        .route("/assets/replay/page.css", get(async || asset(CSS, include_str!("page.css"))))
        .route("/assets/replay/page.js", get(async || asset(JAVASCRIPT, include_str!("page.js"))))
        .route("/assets/replay/stage.js", get(async || asset(JAVASCRIPT, include_str!("stage.js"))))
}
