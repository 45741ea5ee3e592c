//! Reads the `fen` option.

use serde_json::Value;
use shakmaty::fen::{Fen, ParseFenError};
use shakmaty::{CastlingMode, PositionErrorKinds as Kinds};

use crate::config::{ConfigError, wrong};
use crate::json::excerpt;

const FIELDS: &str = "it needs the board, the side to move, the castling rights and the en passant square, \
                      then at most two counters, as in 'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1'";
const BOARD: &str =
    "the board must be 8 ranks of 8 squares, joined by '/', in PNBRQK, pnbrqk and the digits 1 to 8";

const IMPOSSIBLE: [(Kinds, &str); 7] = [
    (Kinds::MISSING_KING.union(Kinds::TOO_MANY_KINGS), "each side must have exactly one king"),
    (Kinds::PAWNS_ON_BACKRANK, "no pawn can stand on rank 1 or 8"),
    (Kinds::TOO_MUCH_MATERIAL, "a side has more pieces than promoting its eight pawns could give"),
    (
        Kinds::INVALID_CASTLING_RIGHTS,
        "a castling right needs its king and rook on their first squares ('-' is none)",
    ),
    (Kinds::INVALID_EP_SQUARE, "the en passant square must be one that a pawn has just passed ('-' is none)"),
    (Kinds::OPPOSITE_CHECK, "the side that is not to move is in check"),
    (Kinds::IMPOSSIBLE_CHECK, "no move could have given this check"),
];

pub(super) fn read(value: &Value) -> Result<shakmaty::Chess, ConfigError> {
    let text = value.as_str().ok_or_else(|| wrong("fen", "a string", value))?;
    let refuse = |fault: &str, why: &str| ConfigError(format!("fen '{}' {fault}: {why}", excerpt(text)));
    let fields: Vec<_> = text.split_whitespace().take(7).collect();
    // shakmaty would guess a missing side to move or missing castling rights.
    if !(4..=6).contains(&fields.len()) {
        return Err(refuse("cannot be read", FIELDS));
    }
    let fen: Fen = fields.join(" ").parse().map_err(|error| refuse("cannot be read", expected(error)))?;
    if fen.as_setup().pockets.is_some() {
        return Err(refuse("cannot be read", BOARD));
    }
    if fen.as_setup().remaining_checks.is_some() {
        return Err(refuse("cannot be read", FIELDS));
    }
    fen.into_position(CastlingMode::Standard).map_err(|error| {
        let faults = IMPOSSIBLE.iter().filter(|(kinds, _)| error.kinds().intersects(*kinds));
        refuse("is not a legal position", &faults.map(|(_, why)| *why).collect::<Vec<_>>().join("; "))
    })
}

fn expected(error: ParseFenError) -> &'static str {
    match error {
        ParseFenError::InvalidBoard | ParseFenError::InvalidPocket => BOARD,
        ParseFenError::InvalidTurn => "the side to move must be 'w' or 'b'",
        ParseFenError::InvalidCastling => "the castling rights must be letters of 'KQkq', or '-'",
        ParseFenError::InvalidEpSquare => "the en passant square must be a square such as 'e3', or '-'",
        ParseFenError::InvalidHalfmoveClock => "the halfmove clock must be a whole number",
        ParseFenError::InvalidFullmoves => "the move number must be a whole number",
        ParseFenError::InvalidFen | ParseFenError::InvalidRemainingChecks => FIELDS,
    }
}
