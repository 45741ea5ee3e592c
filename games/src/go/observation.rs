//! The JSON that describes a game of Go.

use super::grid::MAX_SIZE;
use super::{Colour, Go};
use crate::json::Json;

pub fn write_observation(go: &Go, out: &mut Vec<u8>) {
    out.raw(r#"{"size":"#).int(go.size()).raw(r#","board":"#);
    write_board(go, out);
    out.raw(r#","to_play":"#).word(go.to_play.name()).raw(r#","komi":"#).float(go.komi);
    out.raw(r#","captures":{"black":"#).int(go.captures[0]).raw(r#","white":"#).int(go.captures[1]);
    out.raw(r#"},"consecutive_passes":"#).int(go.consecutive_passes).raw(r#","last_move":"#);
    match go.last_move {
        Some(last_move) => out.word(go.name(last_move)),
        None => out.raw("null"),
    };
    out.raw(r#","move_number":"#).int(go.move_number).raw(r#","area_score":"#);
    write_score(go, out);
    out.raw("}");
}

pub fn write_score(go: &Go, out: &mut Vec<u8>) {
    let [black, white] = go.score();
    out.raw(r#"{"black":"#).float(black).raw(r#","white":"#).float(white);
    out.raw(r#","margin":"#).float(black - white).raw("}");
}

fn write_board(go: &Go, out: &mut Vec<u8>) {
    let mut marks = [b'.'; MAX_SIZE * MAX_SIZE];
    for (colour, mark) in [(Colour::Black, b'X'), (Colour::White, b'O')] {
        go.stones(colour).points().for_each(|point| marks[point] = mark);
    }
    out.array(marks.chunks(go.size()).take(go.size()), |out, row| {
        out.raw("\"").extend_from_slice(row);
        out.raw("\"");
    });
}
