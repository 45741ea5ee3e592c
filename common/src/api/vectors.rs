//! The operations on a vector.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use simulate_games::config::Config;
use utoipa::ToSchema;

use super::Whole;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum VectorCommand {
    Create(Box<CreateVector>),
    Get,
    Frame(FrameFormat),
    /// `actions` has two little-endian bytes for each game.
    Step {
        actions: Bytes,
        expect_step: Option<Whole>,
        format: FrameFormat,
    },
    Reset(ResetVector, FrameFormat),
    Delete,
}

/// How a frame is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FrameFormat {
    Safetensors,
    Json,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateVector {
    /// One of the names in `/v1/games`.
    #[schema(example = "connect4")]
    pub game: String,
    /// The game's options.
    #[schema(value_type = Option<Object>)]
    pub config: Option<Config>,
    /// How many games, from 1 to 65,536.
    pub count: Whole,
    /// Decides the cards and the bots' choices. Without it the server chooses, and keeps its choice secret.
    pub seed: Option<Whole>,
    /// One name for each seat. Bots play their seats, and you play all the others.
    pub agents: Option<Vec<String>>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ResetVector {
    /// Starts again as a new vector with this seed would. Without it, each game goes on to its next episode.
    pub seed: Option<Whole>,
    /// Refuse unless the vector is at this step. Repeating the last request gives its reply again.
    pub expect_step: Option<Whole>,
}
