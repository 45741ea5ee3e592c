//! What the replay pages draw.

use utoipa::openapi::schema::AnyOfBuilder;
use utoipa::openapi::{Ref, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::boards::{ChessObservation, Connect4Observation, GoObservation};
use super::poker::PokerObservation;
use super::words;

words!(Measure, ["score", "bb_per_100"]);

#[derive(ToSchema)]
pub struct Positions {
    pub id: String,
    /// The positions so far, which is one more than the match's `ply`.
    pub total: u64,
    pub offset: u64,
    /// Fewer than `limit` at the end of the match, or where more would make the reply too large.
    pub positions: Vec<Position>,
}

#[derive(ToSchema)]
pub struct Position {
    /// The actions played before this position.
    pub ply: u64,
    /// The seat whose action led here. `null` at ply 0, as are `action` and `notation`.
    #[schema(required)]
    pub player: Option<u8>,
    #[schema(required)]
    pub action: Option<String>,
    /// The action in SAN for chess, and otherwise the same as `action`.
    #[schema(required)]
    pub notation: Option<String>,
    #[schema(required)]
    pub current_player: Option<u8>,
    pub returns: Vec<f64>,
    #[schema(inline)]
    pub observation: AnyObservation,
}

pub struct AnyObservation;

impl ToSchema for AnyObservation {}

impl PartialSchema for AnyObservation {
    fn schema() -> RefOr<Schema> {
        let names = [
            ChessObservation::name(),
            GoObservation::name(),
            PokerObservation::name(),
            Connect4Observation::name(),
        ];
        let any =
            names.into_iter().fold(AnyOfBuilder::new(), |any, name| any.item(Ref::from_schema_name(name)));
        Schema::AnyOf(any.build()).into()
    }
}

#[derive(ToSchema)]
pub struct Estimates {
    #[schema(inline)]
    pub measure: Measure,
    /// In the order of the session's `agents`.
    pub agents: Vec<AgentEstimates>,
}

#[derive(ToSchema)]
pub struct AgentEstimates {
    pub agent: String,
    /// Up to 120, evenly spaced. The last agrees with the report.
    pub points: Vec<EstimatePoint>,
}

#[derive(ToSchema)]
pub struct EstimatePoint {
    /// This point counts the first so many scored matches, in schedule order.
    pub scored_matches: u64,
    pub estimate: f64,
    /// `null` for a single group.
    #[schema(required, min_items = 2, max_items = 2)]
    pub ci95: Option<Vec<f64>>,
}
