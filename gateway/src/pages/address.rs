//! The address by which a client reached this server.

use axum::http::HeaderMap;
use axum::http::header::HOST;
use axum::http::uri::Authority;

/// The longest DNS name, a colon and a port.
const MAX_HOST_BYTES: usize = 259;

/// Such as `https://games.example:8443`. It holds nothing that HTML or a shell would run.
pub fn of_client(headers: &HeaderMap) -> Option<String> {
    let host = headers.get(HOST)?.to_str().ok()?;
    let is_plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte));
    if !is_plain || host.len() > MAX_HOST_BYTES || host.parse::<Authority>().is_err() {
        return None;
    }
    // Each proxy may append its own; the first is the one that the client spoke to.
    let forwarded = headers.get("x-forwarded-proto").and_then(|value| value.to_str().ok()?.split(',').next());
    let is_secure = forwarded.is_some_and(|scheme| scheme.trim().eq_ignore_ascii_case("https"));
    Some(format!("{}://{host}", if is_secure { "https" } else { "http" }))
}
