//! What operations return, alone and in a batch.

use utoipa::ToSchema;

use super::search::PeekedLine;
use super::sessions::{Report, Session};
use super::state::{BotAction, State};
use crate::api::ApiError;

#[derive(ToSchema)]
pub struct ErrorReply {
    pub error: ApiError,
}

#[derive(ToSchema)]
pub struct ActReply {
    pub id: String,
    pub state: State,
    /// What this operation added to each seat's `returns`.
    pub rewards: Vec<f64>,
    /// How many of your actions were played.
    pub applied: u32,
    pub bot_actions: Vec<BotAction>,
}

#[derive(ToSchema)]
pub struct ForfeitReply {
    pub id: String,
    pub state: State,
    /// What this operation added to each seat's `returns`.
    pub rewards: Vec<f64>,
    pub bot_actions: Vec<BotAction>,
}

#[derive(ToSchema)]
pub struct RolloutReply {
    pub id: String,
    pub state: State,
    /// What this operation added to each seat's `returns`.
    pub rewards: Vec<f64>,
    /// The random moves that were played.
    pub actions: Vec<String>,
    /// The request's time limit stopped the rollout. Send another to go on.
    pub truncated: bool,
    pub bot_actions: Vec<BotAction>,
}

#[derive(ToSchema)]
pub struct DeleteReply {
    pub id: String,
    pub deleted: bool,
}

#[derive(ToSchema)]
pub struct BatchReply {
    /// One for each operation, in order.
    pub results: Vec<OperationResult>,
    pub summary: BatchSummary,
}

/// With `ok`, the fields of that kind of operation. Without it, an `error`.
#[derive(ToSchema)]
pub struct OperationResult {
    pub index: u32,
    /// `null` when the operation named none.
    #[schema(required, example = "act")]
    pub op: Option<String>,
    pub ok: bool,
    #[schema(required = false)]
    pub id: String,
    #[schema(required = false)]
    pub label: String,
    #[schema(required = false)]
    pub error: ApiError,
    /// It succeeded, and was then undone with the rest of an atomic batch.
    #[schema(required = false)]
    pub rolled_back: bool,
    /// From every operation on a match but `peek` and `delete`.
    #[schema(required = false)]
    pub state: State,
    /// From `act`, `rollout` and `forfeit`: what they added to each seat's `returns`.
    #[schema(required = false)]
    pub rewards: Vec<f64>,
    /// From `act`: how many of your actions were played.
    #[schema(required = false)]
    pub applied: u32,
    #[schema(required = false)]
    pub bot_actions: Vec<BotAction>,
    /// From `rollout`: the random moves that were played.
    #[schema(required = false)]
    pub actions: Vec<String>,
    /// From `peek`.
    #[schema(required = false)]
    pub lines: Vec<PeekedLine>,
    /// From `rollout` and `peek`: the request's time limit stopped it.
    #[schema(required = false)]
    pub truncated: bool,
    /// From every operation on a session but `delete_session`.
    #[schema(required = false)]
    pub session: Session,
    /// From `session`, unless it is switched off.
    #[schema(required = false)]
    pub report: Report,
    /// From `next`: the matches that it started.
    #[schema(required = false)]
    pub matches: Vec<State>,
    /// From `delete` and `delete_session`.
    #[schema(required = false)]
    pub deleted: bool,
}

#[derive(ToSchema)]
pub struct BatchSummary {
    pub operations: u32,
    pub succeeded: u32,
    /// Skipped operations too.
    pub failed: u32,
    /// False only when an atomic batch was undone.
    pub committed: bool,
    /// Actions tried and rollout moves played.
    pub steps: u32,
    #[schema(minimum = 0)]
    pub elapsed_ms: f64,
}
