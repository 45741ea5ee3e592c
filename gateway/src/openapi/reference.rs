//! Swagger UI, from files inside the binary.

use std::sync::Arc;

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::CONTENT_ENCODING;
use axum::response::Response;
use axum::routing::get;
use utoipa_swagger_ui::Config;

use crate::pages::{CSS, HTML, JAVASCRIPT, asset};

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let page = get(async || asset(HTML, include_str!("reference.html")));
    Router::new()
        .route("/reference", page.clone())
        .route("/reference/", page)
        .route("/reference/reference.css", get(async || asset(CSS, include_str!("reference.css"))))
        .route("/reference/reference.js", get(async || asset(JAVASCRIPT, include_str!("reference.js"))))
        .route("/reference/swagger-ui.css", get(async || vendored(CSS, "swagger-ui.css")))
        .route("/reference/swagger-ui.js", get(async || vendored(JAVASCRIPT, "swagger-ui-bundle.js")))
}

fn vendored(content_type: &'static str, name: &str) -> Response {
    let file = utoipa_swagger_ui::serve(name, Arc::new(Config::default()));
    let file = file.ok().flatten().expect("Swagger UI has this file");
    let mut response = asset(content_type, file.bytes.into_owned());
    if file.gzpipped {
        response.headers_mut().insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    response
}
