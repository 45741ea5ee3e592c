//! Observations, results and history of the board games.

use simulate_games::{chess::CHESS, connect4::CONNECT4, go::GO};
use utoipa::ToSchema;

use super::words;

words!(Colour, ["white", "black"]);
words!(Disc, ["X", "O"]);
words!(ChessReason, CHESS.all_reasons());
words!(GoReason, GO.all_reasons());
words!(Connect4Reason, CONNECT4.all_reasons());

/// One ply of a board game's history.
#[derive(ToSchema)]
pub struct Ply {
    /// From 0.
    pub ply: u32,
    pub player: u8,
    /// In its canonical spelling.
    pub action: String,
}

#[derive(ToSchema)]
pub struct ChessObservation {
    #[schema(example = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1")]
    pub fen: String,
    /// Ranks 8 to 1. White is upper case, and `.` is empty.
    #[schema(min_items = 8, max_items = 8)]
    pub board: Vec<String>,
    #[schema(inline)]
    pub turn: Colour,
    pub in_check: bool,
    /// In UCI.
    #[schema(required, example = "e2e4")]
    pub last_move: Option<String>,
    pub fullmove_number: u64,
    /// Plies since the last capture or pawn move.
    pub halfmove_clock: u32,
}

#[derive(ToSchema)]
pub struct ChessResult {
    /// `null` for a draw.
    #[schema(required, maximum = 1)]
    pub winner: Option<u8>,
    #[schema(inline)]
    pub reason: ChessReason,
}

#[derive(ToSchema)]
pub struct GoObservation {
    #[schema(minimum = 5, maximum = 19)]
    pub size: u8,
    /// Rows from the top. `X` is black, `O` white and `.` empty.
    #[schema(min_items = 5, max_items = 19)]
    pub board: Vec<String>,
    #[schema(inline)]
    pub to_play: Colour,
    pub komi: f64,
    pub captures: GoCaptures,
    #[schema(maximum = 2)]
    pub consecutive_passes: u8,
    #[schema(required, example = "D4")]
    pub last_move: Option<String>,
    pub move_number: u32,
    /// The score if the game ended now.
    pub area_score: GoScore,
}

/// The stones that each colour has taken.
#[derive(ToSchema)]
pub struct GoCaptures {
    pub black: u32,
    pub white: u32,
}

#[derive(ToSchema)]
pub struct GoScore {
    pub black: f64,
    /// With komi.
    pub white: f64,
    /// Black's score less white's.
    pub margin: f64,
}

#[derive(ToSchema)]
pub struct GoResult {
    /// `null` for a draw.
    #[schema(required, maximum = 1)]
    pub winner: Option<u8>,
    #[schema(inline)]
    pub reason: GoReason,
    pub score: GoScore,
}

#[derive(ToSchema)]
pub struct Connect4Observation {
    /// Rows from the top, of `X`, `O` and `.`.
    #[schema(min_items = 6, max_items = 6)]
    pub board: Vec<String>,
    #[schema(inline)]
    pub to_play: Disc,
    /// A column.
    #[schema(required, maximum = 6)]
    pub last_move: Option<u8>,
}

#[derive(ToSchema)]
pub struct Connect4Result {
    /// `null` for a draw.
    #[schema(required, maximum = 1)]
    pub winner: Option<u8>,
    #[schema(inline)]
    pub reason: Connect4Reason,
}
