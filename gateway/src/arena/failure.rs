//! The arena's error shape: `{"error": "text", "code": "stale"}`.

use axum::http::HeaderValue;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use simulate_common::api::{ApiError, Code};
use simulate_games::arena::{Reason, Refusal};

use crate::http::Reply;

pub enum Failure {
    Refused(Refusal),
    /// From the machinery that every API shares.
    Failed(ApiError),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        Self::Failed(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (status, code, message, retry_after) = match self {
            Self::Refused(it) => (it.reason.status(), json!(it.reason), it.message, it.retry_after_seconds),
            Self::Failed(it) if it.code == Code::BatchTooLarge => (413, json!("too_large"), it.message, None),
            Self::Failed(it) => (it.code.status(), json!(it.code), it.message, None),
        };
        let mut response =
            Reply::json(status, json!({ "error": message, "code": code }).to_string()).into_response();
        if let Some(seconds) = retry_after {
            response.headers_mut().insert(RETRY_AFTER, seconds.into());
        }
        if status == Reason::BadToken.status() {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

pub fn invalid(message: impl Into<String>) -> Refusal {
    Reason::InvalidRequest.because(message)
}
