//! What `peek` returns.

use utoipa::ToSchema;

use super::State;

#[derive(ToSchema)]
pub struct PeekReply {
    pub id: String,
    /// One for each line, in order.
    pub lines: Vec<PeekedLine>,
    /// The request's time limit stopped the playouts, so some lines have fewer than were asked for.
    pub truncated: bool,
}

#[derive(ToSchema)]
pub struct PeekedLine {
    /// The match as it would be after the line.
    pub state: State,
    /// Each seat's final `returns`, averaged over the playouts. `null` without any.
    #[schema(required)]
    pub mean_returns: Option<Vec<f64>>,
    /// How many playouts the mean is of.
    pub playouts: u64,
    /// The random moves that they played in all.
    pub moves: u64,
}
