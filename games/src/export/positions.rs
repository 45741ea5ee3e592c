//! Every position of a game, so that a viewer needs no rules of its own.

use std::any::Any;
use std::ops::Range;

use crate::chess::{Chess, pgn};
use crate::json::Json;
use crate::{Event, Play, Seat, View};

/// Writes an array of the positions after each of `plies`. It ends early once `out` has `max_bytes`, but never
/// before its first position.
pub fn write_positions(play: &Play, plies: Range<u64>, view: View, max_bytes: usize, out: &mut Vec<u8>) {
    let (mut replay, mut events) = (play.beginning(), play.events().iter().peekable());
    let mut step = plies.contains(&0).then(|| br#""player":null,"action":null,"notation":null"#.to_vec());
    let resampled: Vec<_> = play.resamplings().map(|(place, seat, _)| (place, seat)).collect();
    out.raw("[");
    loop {
        // A fork's new cards belong to the position in which it was made.
        while let Some(event) =
            events.next_if(|event| matches!(event, Event::Reshuffle(_) | Event::Resample(..)))
        {
            replay.record(event.clone());
        }
        if let Some(step) = step {
            let opening = if out.ends_with(b"[") { "{" } else { ",{" };
            out.raw(opening).extend(step);
            write_position(&replay, without_replaced_cards(view, &replay, &resampled), out);
            if out.len() >= max_bytes {
                break;
            }
        }
        let next_ply = replay.ply() + 1;
        let Some(event) = events.next().filter(|_| next_ply < plies.end.min(play.ply() + 1)) else { break };
        step = plies.contains(&next_ply).then(|| describe(&replay, event));
        replay.record(event.clone());
    }
    out.raw("]");
}

/// Where the game is resampled later, `view` cut down to the hole cards that every such resampling keeps.
fn without_replaced_cards(view: View, replay: &Play, resampled: &[(usize, Seat)]) -> View {
    let mut later =
        resampled.iter().filter(|(place, _)| *place >= replay.events().len()).map(|(_, seat)| *seat);
    let Some(kept) = later.next() else { return view };
    let shows_kept = match view {
        View::Current => replay.game().current_player() == Some(kept),
        View::Seat(seat) => seat == kept,
        View::All => true,
        View::Public => false,
    };
    if shows_kept && later.all(|seat| seat == kept) { View::Seat(kept) } else { View::Public }
}

/// The fields that tell what is about to happen.
fn describe(before: &Play, event: &Event) -> Vec<u8> {
    let (mut action, mut san) = (Vec::new(), None);
    if let Event::Move(played) = event {
        before.write_action(*played, &mut action);
        san = (before.game() as &dyn Any).downcast_ref::<Chess>().and_then(|chess| pgn::san(chess, *played));
    } else {
        // The only other event that can be a ply is a forfeit in poker.
        action.word("fold");
    }
    let mut out = Vec::new();
    out.raw(r#""player":"#).int_or_null(before.game().current_player());
    out.raw(r#","action":"#).extend(&action);
    out.raw(r#","notation":"#);
    match san {
        Some(san) => _ = out.word(&san.to_string()),
        None => out.extend(action),
    }
    out
}

fn write_position(play: &Play, view: View, out: &mut Vec<u8>) {
    let game = play.game();
    out.raw(r#","ply":"#).int(play.ply()).raw(r#","current_player":"#).int_or_null(game.current_player());
    out.raw(r#","returns":"#).floats(game.returns());
    game.write_observation(view, out.raw(r#","observation":"#));
    out.raw("}");
}
