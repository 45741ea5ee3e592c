//! What people read in a browser: the manual, the API reference, and the means to serve other pages.

mod address;
mod asset;
mod manual;
mod poker;
mod render;
mod replay;
mod view;

use axum::Router;
use axum::routing::get;

pub use asset::{CSS, HTML, JAVASCRIPT, asset};

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    manual::routes()
        .merge(crate::openapi::routes())
        .merge(poker::routes())
        .merge(replay::routes())
        .merge(view::routes())
        .route("/assets/base.css", get(async || asset(CSS, include_str!("base.css"))))
        .route("/assets/manual.css", get(async || asset(CSS, include_str!("manual.css"))))
}
