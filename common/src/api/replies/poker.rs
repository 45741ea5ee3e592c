//! Poker's observation, result and history.

use simulate_games::poker::POKER;
use utoipa::ToSchema;

use super::words;

words!(PokerReason, POKER.all_reasons());
words!(Street, ["preflop", "flop", "turn", "river", "showdown"]);
words!(SeatStatus, ["active", "folded", "allin", "out"]);
words!(
    HandName,
    [
        "high_card",
        "pair",
        "two_pair",
        "three_of_a_kind",
        "straight",
        "flush",
        "full_house",
        "four_of_a_kind",
        "straight_flush",
    ]
);

#[derive(ToSchema)]
#[schema(pattern = "^[2-9TJQKA][cdhs]$", example = "As")]
pub struct Card(pub String);

#[derive(ToSchema)]
pub struct PokerObservation {
    #[schema(minimum = 1)]
    pub hand_number: u32,
    pub street: Street,
    #[schema(max_items = 5)]
    pub board: Vec<Card>,
    pub button: u8,
    pub blinds: Blinds,
    /// With this street's bets.
    pub pot: u64,
    /// The total that a seat must have bet on this street to stay in.
    pub current_bet: u64,
    /// What a call costs the seat to act, at most its stack.
    pub to_call: u64,
    #[schema(required)]
    pub raise_range: Option<RaiseRange>,
    /// This hand so far.
    pub actions: Vec<PokerAction>,
    #[schema(min_items = 2, max_items = 9)]
    pub players: Vec<PokerPlayer>,
    #[schema(required)]
    pub last_hand: Option<FinishedHand>,
}

#[derive(ToSchema)]
pub struct Blinds {
    pub small: u64,
    pub big: u64,
}

/// The totals for this street that the seat to act may raise to.
#[derive(ToSchema)]
pub struct RaiseRange {
    pub min: u64,
    pub max: u64,
}

#[derive(ToSchema)]
pub struct PokerAction {
    pub street: Street,
    pub player: u8,
    #[schema(pattern = "^(fold|check|call|raise:[0-9]+)$", example = "raise:6")]
    pub action: String,
}

#[derive(ToSchema)]
pub struct PokerPlayer {
    pub seat: u8,
    pub stack: u64,
    /// On this street.
    pub bet: u64,
    /// In this hand.
    pub committed: u64,
    #[schema(inline)]
    pub status: SeatStatus,
    /// `null` when the view hides them, or the seat is out.
    #[schema(required)]
    pub cards: Option<Vec<Card>>,
}

#[derive(ToSchema)]
pub struct FinishedHand {
    #[schema(minimum = 1)]
    pub hand_number: u32,
    pub button: u8,
    #[schema(max_items = 5)]
    pub board: Vec<Card>,
    pub actions: Vec<PokerAction>,
    /// The main pot, then the side pots.
    pub pots: Vec<Pot>,
    /// Each seat's share of the pots.
    pub payouts: Vec<u64>,
    /// Empty when all but one seat folded.
    pub showdown: Vec<ShownHand>,
    /// Each seat's cards, folded ones too. Only in the view `all`.
    #[schema(required = false)]
    pub hole_cards: Vec<HoleCards>,
}

/// `null` for a seat that was out.
#[derive(ToSchema)]
pub struct HoleCards(pub Option<Vec<Card>>);

#[derive(ToSchema)]
pub struct Pot {
    pub amount: u64,
    pub eligible: Vec<u8>,
    #[schema(min_items = 1)]
    pub winners: Vec<u8>,
}

#[derive(ToSchema)]
pub struct ShownHand {
    pub seat: u8,
    #[schema(min_items = 2, max_items = 2)]
    pub cards: Vec<Card>,
    #[schema(inline)]
    pub hand: HandName,
}

/// Its lists have one entry a seat.
#[derive(ToSchema)]
pub struct PokerResult {
    /// The seat with the highest `net_chips`, or `null` for a tie.
    #[schema(required)]
    pub winner: Option<u8>,
    #[schema(inline)]
    pub reason: PokerReason,
    pub stacks: Vec<u64>,
    pub hands_played: u32,
    pub net_chips: Vec<i64>,
    pub net_big_blinds: Vec<f64>,
    pub bb_per_100: Vec<f64>,
}
