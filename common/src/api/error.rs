//! Every refusal: its code, its HTTP status and its message.

use serde::{Deserialize, Serialize};
use simulate_games::IllegalAction;
use simulate_games::config::ConfigError;
use simulate_games::json::excerpt;
use utoipa::ToSchema;

use super::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    InvalidConfig,
    UnknownGame,
    Unauthorized,
    HiddenInformation,
    NotFound,
    UnknownLabel,
    MethodNotAllowed,
    RequestTimeout,
    NotYourTurn,
    PlyMismatch,
    StepMismatch,
    GameOver,
    SessionMatch,
    Skipped,
    Conflict,
    IdempotencyConflict,
    ReplyNotKept,
    BatchTooLarge,
    StepBudgetExceeded,
    IllegalAction,
    TooManyRequests,
    Internal,
    Capacity,
    TimeBudgetExceeded,
    Unavailable,
    OutcomeUnknown,
}

impl Code {
    pub fn status(self) -> u16 {
        match self {
            Self::InvalidRequest | Self::InvalidConfig | Self::UnknownGame => 400,
            Self::Unauthorized => 401,
            Self::HiddenInformation => 403,
            Self::NotFound | Self::UnknownLabel => 404,
            Self::MethodNotAllowed => 405,
            Self::RequestTimeout => 408,
            Self::Conflict => 409,
            Self::NotYourTurn | Self::PlyMismatch | Self::GameOver | Self::SessionMatch | Self::Skipped => {
                409
            }
            Self::IdempotencyConflict | Self::ReplyNotKept | Self::StepMismatch => 409,
            Self::BatchTooLarge | Self::StepBudgetExceeded => 413,
            Self::IllegalAction => 422,
            Self::TooManyRequests => 429,
            Self::Internal => 500,
            Self::Capacity | Self::TimeBudgetExceeded | Self::Unavailable => 503,
            Self::OutcomeUnknown => 504,
        }
    }

    pub fn because(self, message: impl Into<String>) -> ApiError {
        ApiError { code: self, message: message.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    pub code: Code,
    /// What was wrong and, where that helps, what would be right.
    pub message: String,
}

impl ApiError {
    pub fn invalid(message: impl Into<String>) -> Self {
        Code::InvalidRequest.because(message)
    }

    /// Says where in a request the error lies.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        self.code.because(format!("{place}: {}", self.message))
    }

    pub fn not_found(kind: Kind, id: &str) -> Self {
        let (noun, id) = (kind.noun(), excerpt(id));
        Code::NotFound
            .because(format!("no {noun} has the id '{id}': it may have been deleted, or have expired"))
    }
}

impl From<IllegalAction> for ApiError {
    fn from(error: IllegalAction) -> Self {
        Code::IllegalAction.because(error.0)
    }
}

impl From<ConfigError> for ApiError {
    fn from(error: ConfigError) -> Self {
        Code::InvalidConfig.because(error.0)
    }
}
