//! Writes the `observation` object.

use std::sync::LazyLock;

use shakmaty::{Board, CastlingSide, Color, Position};

use super::Chess;
use super::uci::square_name;
use crate::json::Json;

/// The ranks from 8 down, each as an item of a JSON array.
type Diagram = [[u8; 11]; 8];

pub(super) fn write(Chess { position, legal, last_move, .. }: &Chess, out: &mut Vec<u8>) {
    let diagram = write_placement(position.board(), out.raw(r#"{"fen":""#));
    write_fen_tail(position, out);
    out.raw(r#"","board":["#).extend_from_slice(diagram.as_flattened());
    out.pop();
    out.raw("]");
    out.raw(r#","turn":"#).word(position.turn().fold_wb("white", "black"));
    out.raw(r#","in_check":"#).bool(legal.in_check).raw(r#","last_move":"#);
    if let Some(uci) = last_move {
        uci.write(out.raw("\""));
        out.raw("\"");
    } else {
        out.raw("null");
    }
    out.raw(r#","fullmove_number":"#).int(position.fullmoves().get());
    out.raw(r#","halfmove_clock":"#).int(position.halfmoves()).raw("}");
}

/// The fields of the FEN after the first.
fn write_fen_tail(position: &shakmaty::Chess, out: &mut Vec<u8>) {
    out.raw(position.turn().fold_wb(" w ", " b "));
    if position.castles().is_empty() {
        out.push(b'-');
    }
    for (color, letters) in [(Color::White, b"KQ"), (Color::Black, b"kq")] {
        for (side, letter) in [CastlingSide::KingSide, CastlingSide::QueenSide].into_iter().zip(letters) {
            if position.castles().has(color, side) {
                out.push(*letter);
            }
        }
    }
    out.push(b' ');
    match position.legal_ep_square() {
        Some(square) => out.extend_from_slice(&square_name(square)),
        None => out.push(b'-'),
    }
    out.raw(" ").int(position.halfmoves()).raw(" ").int(position.fullmoves().get());
}

/// A rank of a FEN, before its letters are filled in.
#[derive(Clone, Copy)]
struct Pattern {
    /// The digits, and a slash after the last square unless the rank fills all eight bytes.
    text: [u8; 8],
    /// Where each file's letter goes.
    places: [u8; 8],
    len: u8,
}

/// For each way in which a rank can be occupied.
static PATTERNS: LazyLock<[Pattern; 256]> = LazyLock::new(|| std::array::from_fn(Pattern::of));

impl Pattern {
    fn of(occupied: usize) -> Self {
        let (mut pattern, mut gap) = (Self { text: [b'/'; 8], places: [0; 8], len: 0 }, 0);
        for file in 0..8 {
            gap = if occupied >> file & 1 == 1 { 0 } else { gap + 1 };
            // A longer gap overwrites its own digit.
            pattern.len += u8::from(gap <= 1);
            pattern.places[file] = pattern.len - 1;
            pattern.text[usize::from(pattern.len - 1)] = b'0' + gap;
        }
        pattern
    }
}

/// Writes the first field of the FEN, and returns the diagram, since both need each piece's letter.
fn write_placement(board: &Board, out: &mut Vec<u8>) -> Diagram {
    let (patterns, occupied) = (&*PATTERNS, board.occupied().0.to_le_bytes());
    let (mut text, mut starts, mut len) = ([b'/'; 128], [0; 8], 0);
    for rank in (0..8).rev() {
        let pattern = &patterns[usize::from(occupied[rank])];
        text[len..len + 8].copy_from_slice(&pattern.text);
        starts[rank] = len as u8;
        len += usize::from(pattern.len) + 1;
    }

    // The bits of a piece's place among the letters. One loop without branches is quicker than one for each role.
    let planes = [
        board.pawns() | board.bishops() | board.queens(),
        board.knights() | board.bishops() | board.kings(),
        board.rooks() | board.queens() | board.kings(),
        board.white(),
    ];
    let mut diagram = [*b"\"........\","; 8];
    for square in board.occupied().into_iter().map(|square| square as usize) {
        let place = planes.iter().rev().fold(0, |place, plane| place << 1 | plane.0 >> square & 1);
        let (letter, rank, file) = (b" pnbrqk  PNBRQK "[place as usize], square / 8, square % 8);
        diagram[7 - rank][1 + file] = letter;
        text[usize::from(starts[rank] + patterns[usize::from(occupied[rank])].places[file]) % 128] = letter;
    }
    out.extend_from_slice(&text[..len - 1]);
    diagram
}
