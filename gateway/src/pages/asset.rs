//! Serves files that are built into the binary.

use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;

use crate::http::Reply;

pub const HTML: &str = "text/html; charset=utf-8";
pub const CSS: &str = "text/css; charset=utf-8";
pub const JAVASCRIPT: &str = "text/javascript; charset=utf-8";

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// A page or one of its files. A page may load from this server alone, and inline scripts, `<style>` and
/// `style=` are refused. `/assets/base.css` gives it our colours and type.
pub fn asset(content_type: &'static str, body: impl Into<Bytes>) -> Response {
    // A page's address may hold a match's id, which is its key, so no referrer is sent.
    let headers =
        [(CONTENT_SECURITY_POLICY, POLICY), (REFERRER_POLICY, "no-referrer"), (CACHE_CONTROL, "no-cache")];
    (headers, Reply { status: 200, content_type: content_type.into(), body: body.into() }).into_response()
}
