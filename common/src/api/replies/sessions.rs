//! A session, its report and its results.

use std::collections::BTreeMap;

use simulate_games::Forfeit;
use utoipa::ToSchema;

use super::state::{MatchStatus, State};
use super::words;
use crate::api::matches::OnIllegal;
use crate::api::sessions::Stop;

words!(ForfeitReason, Forfeit::ALL.map(Forfeit::reason));
words!(SprtDecision, ["h0", "h1"]);

#[derive(ToSchema)]
pub struct Session {
    /// The only key to the session.
    #[schema(example = "s_0f3kq8z1c5v7x9b2n4m6h8j0")]
    pub id: String,
    pub game: String,
    pub agents: Vec<String>,
    #[schema(value_type = Object)]
    pub config: (),
    pub duplicate: bool,
    pub opening_plies: u8,
    /// How many were listed.
    #[schema(required = false)]
    pub openings: u32,
    /// `null` when the server chose it.
    #[schema(required, value_type = Option<u128>)]
    pub seed: Option<u64>,
    #[schema(required = false)]
    pub on_illegal: OnIllegal,
    #[schema(required = false)]
    pub move_timeout_ms: u64,
    #[schema(required = false)]
    pub stop: Stop,
    /// `finished` once no match is running and none will start.
    pub status: MatchStatus,
    pub matches: u32,
    pub started: u32,
    pub finished: u32,
    /// The unfinished matches, in schedule order. `next` leaves it out.
    #[schema(required = false)]
    pub active: Vec<String>,
    #[schema(format = DateTime)]
    pub created_at: String,
    #[schema(format = DateTime)]
    pub updated_at: String,
    /// Left out by `next`, and when it is switched off.
    #[schema(required = false)]
    pub report: Report,
}

#[derive(ToSchema)]
pub struct NextReply {
    /// Empty when none are left to start.
    pub matches: Vec<State>,
    pub session: Session,
}

#[derive(ToSchema)]
pub struct Report {
    /// Those in complete groups.
    pub scored_matches: u32,
    pub finished_matches: u32,
    /// Each is one sample: a deal or opening in every rotation or, without `duplicate`, one match.
    pub groups: u32,
    pub group_size: u8,
    /// Scored matches that differ in their start or their moves.
    pub distinct_games: u32,
    pub warnings: Vec<String>,
    /// In the order of the session's `agents`.
    pub agents: Vec<AgentReport>,
    /// With `stop`: the tested pairs in which the first agent scored 0, 0.5, 1, 1.5 and 2.
    #[schema(required = false, min_items = 5, max_items = 5)]
    pub pentanomial: Vec<u32>,
    #[schema(required = false)]
    pub sprt: Sprt,
}

#[derive(ToSchema)]
pub struct Sprt {
    /// The log-likelihood ratio of `elo1` to `elo0`.
    pub llr: f64,
    pub lower: f64,
    pub upper: f64,
    #[schema(required)]
    pub decision: Option<SprtDecision>,
}

#[derive(ToSchema, serde::Serialize)]
#[serde(untagged)]
pub enum AgentReport {
    Board(BoardAgent),
    Poker(PokerAgent),
}

/// Means are `null` without a group, and intervals without two.
#[derive(ToSchema, serde::Serialize)]
pub struct BoardAgent {
    pub agent: String,
    pub builtin: bool,
    /// Operations refused as `illegal_action`.
    pub illegal_actions: u64,
    /// Moves that `on_illegal` played for it.
    pub random_moves: u64,
    /// By reason, in every finished match.
    pub forfeits: BTreeMap<String, u32>,
    pub matches: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    #[schema(required)]
    pub score: Option<f64>,
    #[schema(required, min_items = 2, max_items = 2)]
    pub score_ci95: Option<Vec<f64>>,
    /// Against the other agent. Like each of its bounds, `null` at a score of 0 or 1.
    #[schema(required)]
    pub elo: Option<f64>,
    #[schema(required, min_items = 2, max_items = 2)]
    pub elo_ci95: Option<Vec<Option<f64>>>,
    /// The likelihood that it is the stronger.
    pub los: f64,
    /// `white` and `black`, or `first` and `second`.
    pub by_seat: BTreeMap<String, SeatScore>,
    /// Go: the points that it won by, over the games that ended by counting.
    pub average_margin: Option<f64>,
}

#[derive(ToSchema, serde::Serialize)]
pub struct SeatScore {
    pub matches: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    #[schema(required)]
    pub score: Option<f64>,
}

/// Means are `null` without a group, and intervals without two.
#[derive(ToSchema, serde::Serialize)]
pub struct PokerAgent {
    pub agent: String,
    pub builtin: bool,
    /// Operations refused as `illegal_action`.
    pub illegal_actions: u64,
    /// Moves that `on_illegal` played for it.
    pub random_moves: u64,
    /// By reason, in every finished match.
    pub forfeits: BTreeMap<String, u32>,
    pub hands: u32,
    pub net_chips: f64,
    pub net_big_blinds: f64,
    #[schema(required)]
    pub bb_per_100: Option<f64>,
    #[schema(required, min_items = 2, max_items = 2)]
    pub bb_per_100_ci95: Option<Vec<f64>>,
    #[schema(required)]
    pub mbb_per_hand: Option<f64>,
    pub all_in_adjusted: AdjustedWinRate,
    /// `button`, `small_blind`, `big_blind`, then `seat_3` and up. Heads-up has no `small_blind`.
    pub by_position: BTreeMap<String, PositionWinRate>,
}

/// With each hand that was all-in before the river counted at its equity.
#[derive(ToSchema, serde::Serialize)]
pub struct AdjustedWinRate {
    #[schema(required)]
    pub bb_per_100: Option<f64>,
    #[schema(required, min_items = 2, max_items = 2)]
    pub bb_per_100_ci95: Option<Vec<f64>>,
}

#[derive(ToSchema, serde::Serialize)]
pub struct PositionWinRate {
    pub hands: u32,
    #[schema(required)]
    pub bb_per_100: Option<f64>,
}

#[derive(ToSchema)]
pub struct ResultsPage {
    pub session: String,
    /// The finished matches.
    pub total: u32,
    #[schema(value_type = u128)]
    pub offset: u64,
    pub limit: u32,
    pub results: Vec<MatchResult>,
}

/// Its lists are in seat order.
#[derive(ToSchema)]
pub struct MatchResult {
    /// Its place in the schedule.
    pub index: u32,
    /// The match may since have been deleted.
    pub id: String,
    pub deal: u32,
    pub rotation: u8,
    pub agents: Vec<String>,
    pub returns: Vec<f64>,
    #[schema(required)]
    pub winner: Option<u8>,
    pub reason: String,
    pub plies: u32,
    /// Only when there were any.
    #[schema(required = false)]
    pub forfeits: Vec<SeatForfeit>,
    /// Go that ended by counting: black's score less white's.
    #[schema(required = false)]
    pub margin: f64,
    /// Poker that was all-in before the river: the returns to be expected at that moment.
    #[schema(required = false)]
    pub all_in_returns: Vec<f64>,
}

#[derive(ToSchema)]
pub struct SeatForfeit {
    pub player: u8,
    pub reason: ForfeitReason,
}
