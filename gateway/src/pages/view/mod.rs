//! `/view/{id}`: a match or a session in a browser. The pages hold no data. They ask `/v1` for it, as any client
//! would, and so can show nothing that the fair-play rules hide.

use axum::Router;
use axum::extract::RawPathParams;
use axum::extract::rejection::RawPathParamsRejection;
use axum::response::Response;
use axum::routing::get;
use simulate_common::api::{Code, Kind};

use super::{CSS, HTML, JAVASCRIPT, asset};
use crate::http::Reply;

const FILES: &[(&str, &str, &str)] = &[
    ("boards.js", JAVASCRIPT, include_str!("boards.js")),
    ("match.js", JAVASCRIPT, include_str!("match.js")),
    ("pieces.js", JAVASCRIPT, include_str!("pieces.js")),
    ("plot.js", JAVASCRIPT, include_str!("plot.js")),
    ("poker.js", JAVASCRIPT, include_str!("poker.js")),
    ("session.js", JAVASCRIPT, include_str!("session.js")),
    ("shared.js", JAVASCRIPT, include_str!("shared.js")),
    ("games.css", CSS, include_str!("games.css")),
    ("view.css", CSS, include_str!("view.css")),
];

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new().route("/view/{id}", get(page)), |router, &(name, content_type, text)| {
        router.route(&format!("/assets/view/{name}"), get(async move || asset(content_type, text)))
    })
}

async fn page(path: Result<RawPathParams, RawPathParamsRejection>) -> Result<Response, Reply> {
    let is_of = |kind: Kind| path.iter().flatten().any(|(_, id)| id.starts_with(kind.prefix()));
    if is_of(Kind::Match) {
        Ok(asset(HTML, include_str!("match.html")))
    } else if is_of(Kind::Session) {
        Ok(asset(HTML, include_str!("session.html")))
    } else {
        Err(Code::NotFound.because("/view/ takes the id of a match (m_...) or of a session (s_...)").into())
    }
}
