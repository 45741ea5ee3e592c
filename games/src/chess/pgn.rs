//! Writes a game in PGN's export format.

use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{EnPassantMode, Position};

use super::uci::Uci;
use super::{Chess, MAX_PLIES};
use crate::bots::own;
use crate::export::{Heading, put};
use crate::{Action, Event, Forfeit, Game, Play};

const MAX_LINE: usize = 79;

/// `None` for a resignation.
pub(crate) fn san(game: &Chess, action: Action) -> Option<SanPlus> {
    Some(SanPlus::from_move(game.position.clone(), Uci::from_action(action)?.to_move(&game.position)))
}

pub(crate) fn write(play: &Play, heading: Heading, out: &mut String) {
    let mut game = own::<Chess>(play.beginning().game()).clone();
    write_tags(play, &game, heading, out);
    let mut words = Vec::new();
    for action in play.moves_from(0) {
        let Some(san) = san(&game, action) else { break };
        let number = game.position.fullmoves();
        if game.position.turn().is_white() {
            words.push(format!("{number}. {san}"));
        } else if words.is_empty() {
            words.push(format!("{number}... {san}"));
        } else {
            words.push(san.to_string());
        }
        game.apply(action);
    }
    let mut line = 0;
    for word in words.iter().map(String::as_str).chain([result(play)]) {
        if line == 0 || line + 1 + word.len() > MAX_LINE {
            put!(out, "\n{word}");
            line = word.len();
        } else {
            put!(out, " {word}");
            line += 1 + word.len();
        }
    }
    out.push_str("\n\n");
}

fn write_tags(play: &Play, start: &Chess, heading: Heading, out: &mut String) {
    let mut tag = |name: &str, value: &str| {
        put!(out, "[{name} \"{}\"]\n", value.replace('\\', r"\\").replace('"', "\\\""));
    };
    let [year, month, day] = heading.date;
    tag("Event", if heading.round.is_some() { "simulate session" } else { "simulate match" });
    tag("Site", "?");
    tag("Date", &format!("{year:04}.{month:02}.{day:02}"));
    tag("Round", &heading.round.map_or("-".to_owned(), |round| round.to_string()));
    tag("White", heading.one_line_name(0).as_deref().unwrap_or("?"));
    tag("Black", heading.one_line_name(1).as_deref().unwrap_or("?"));
    tag("Result", result(play));
    let fen = Fen::from_position(&start.position, EnPassantMode::Legal);
    if fen != Fen::default() {
        tag("SetUp", "1");
        tag("FEN", &fen.to_string());
    }
    tag("Termination", termination(play));
    if let Some(outcome) = play.game().outcome() {
        tag("Reason", outcome.reason);
    }
}

fn result(play: &Play) -> &'static str {
    match play.game().outcome().map(|outcome| outcome.winner) {
        None => "*",
        Some(None) => "1/2-1/2",
        Some(Some(0)) => "1-0",
        Some(Some(_)) => "0-1",
    }
}

/// In the words that the standard allows.
fn termination(play: &Play) -> &'static str {
    match (play.game().outcome(), play.events().last()) {
        (None, _) => "unterminated",
        (_, Some(Event::Forfeit(_, Forfeit::Timeout))) => "time forfeit",
        (_, Some(Event::Forfeit(_, Forfeit::IllegalActions))) => "rules infraction",
        (_, Some(Event::Forfeit(..))) => "abandoned",
        (Some(outcome), _) if outcome.reason == MAX_PLIES => "adjudication",
        _ => "normal",
    }
}
