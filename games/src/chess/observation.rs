//! Writes the `observation` object.

use shakmaty::{Board, CastlingSide, Color, Position, Role};

use super::uci::{Uci, square_name};
use crate::json::Json;

const EMPTY: u8 = b'.';

/// The letter on each square, from rank 8 down.
type Diagram = [[u8; 8]; 8];

pub(super) fn write(position: &shakmaty::Chess, last_move: Option<Uci>, out: &mut Vec<u8>) {
    let diagram = diagram(position.board());
    write_fen(position, &diagram, out.raw(r#"{"fen":""#));
    out.raw(r#"","board":"#).array(&diagram, |out, rank| {
        let mut text = [b'"'; 10];
        text[1..9].copy_from_slice(rank);
        out.extend_from_slice(&text);
    });
    out.raw(r#","turn":"#).word(position.turn().fold_wb("white", "black"));
    out.raw(r#","in_check":"#).bool(position.is_check()).raw(r#","last_move":"#);
    if let Some(uci) = last_move {
        uci.write(out.raw("\""));
        out.raw("\"");
    } else {
        out.raw("null");
    }
    out.raw(r#","fullmove_number":"#).int(position.fullmoves().get());
    out.raw(r#","halfmove_clock":"#).int(position.halfmoves()).raw("}");
}

fn diagram(board: &Board) -> Diagram {
    let mut diagram = [[EMPTY; 8]; 8];
    for role in Role::ALL {
        let letters = [role.char() as u8, role.upper_char() as u8];
        for square in board.by_role(role) {
            let letter = letters[usize::from(board.white().contains(square))];
            diagram[7 - square.rank() as usize][square.file() as usize] = letter;
        }
    }
    diagram
}

fn write_fen(position: &shakmaty::Chess, diagram: &Diagram, out: &mut Vec<u8>) {
    write_placement(diagram, out);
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

fn write_placement(diagram: &Diagram, out: &mut Vec<u8>) {
    let (mut text, mut len) = ([b'/'; 8 * 9], 0);
    for rank in diagram {
        let mut gap = 0;
        for letter in *rank {
            // A longer gap overwrites its own digit. Selecting values spares a branch that cannot be predicted.
            gap = if letter == EMPTY { gap + 1 } else { 0 };
            len += usize::from(gap <= 1);
            text[len - 1] = if letter == EMPTY { b'0' + gap } else { letter };
        }
        len += 1;
    }
    out.extend_from_slice(&text[..len - 1]);
}
