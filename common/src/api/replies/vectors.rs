//! A vector, and its frame as JSON.

use serde_json::Value;
use utoipa::ToSchema;

use super::words;

words!(LegalForm, ["mask", "list"]);

#[derive(ToSchema)]
pub struct Tensors {
    /// It changes if the meaning of any cell or index does.
    pub version: u32,
    /// The parts of an observation, in order.
    pub observation: Vec<String>,
    /// What each action index means.
    pub actions: String,
    /// Of one observation. Flattened, it is `bits` cells of 0 or 1 and then `amounts` numbers.
    pub shape: Vec<u32>,
    pub bits: u32,
    pub amounts: u32,
    pub num_actions: u32,
    #[schema(inline)]
    pub legal: LegalForm,
}

#[derive(ToSchema)]
pub struct Vector {
    pub id: String,
    pub game: String,
    pub count: u32,
    /// The steps and resets so far.
    pub step: u64,
    pub num_players: u8,
    #[schema(required = false)]
    pub agents: Vec<String>,
    #[schema(value_type = Object)]
    pub config: Value,
    /// `null` when the server chose it.
    #[schema(required = true)]
    pub seed: Option<u64>,
    pub tensors: Tensors,
    #[schema(format = DateTime)]
    pub created_at: String,
    #[schema(format = DateTime)]
    pub updated_at: String,
}

/// Each list has one item for each game, except `final_observations`.
#[derive(ToSchema)]
pub struct Frame {
    /// The next request's `expect_step`.
    pub step: u64,
    /// Nested lists of the vector's `shape`, for the seat to move.
    pub observations: Vec<Vec<Value>>,
    /// In ascending order.
    pub legal_actions: Vec<Vec<u16>>,
    /// The seat to move.
    pub seat: Vec<u8>,
    /// What each seat gained in this step.
    pub rewards: Vec<Vec<f32>>,
    /// What each seat gained in episodes that ended before you had a move. Left out when there were none.
    #[schema(required = false)]
    pub skipped_rewards: Vec<Vec<f32>>,
    /// The rules ended the episode.
    pub terminated: Vec<bool>,
    /// A limit on its moves ended the episode.
    pub truncated: Vec<bool>,
    /// One for each game that ended, in order, for the seat that you moved.
    pub final_observations: Vec<Vec<Value>>,
}
