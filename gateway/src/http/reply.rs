//! A whole reply, held in memory.

use std::borrow::Cow;

use axum::body::Body;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use simulate_common::api::ApiError;

use crate::telemetry::ErrorCode;

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub content_type: Cow<'static, str>,
    pub body: Bytes,
}

impl Reply {
    pub fn json(status: u16, body: impl Into<Bytes>) -> Self {
        Self { status, content_type: Cow::Borrowed("application/json"), body: body.into() }
    }
}

impl From<ApiError> for Reply {
    fn from(error: ApiError) -> Self {
        Self::json(error.code.status(), serde_json::json!({ "error": error }).to_string())
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let code = (self.status >= 400).then(|| ErrorCode::of(&self.body));
        let mut response = Response::new(Body::from(self.body));
        code.map(|code| response.extensions_mut().insert(code));
        *response.status_mut() = StatusCode::from_u16(self.status).expect("our statuses are HTTP statuses");
        let content_type = match self.content_type {
            Cow::Borrowed(name) => HeaderValue::from_static(name),
            Cow::Owned(name) => HeaderValue::try_from(name).expect("our media types are ASCII"),
        };
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, content_type);
        headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        if matches!(self.status, 429 | 503) {
            headers.insert(RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}
