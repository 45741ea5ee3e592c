//! What an atomic batch that has been undone may still tell.

use bytes::Bytes;
use serde::Deserialize;
use simulate_common::api::matches::{PENALTY_NOTE, find_game};
use simulate_common::api::{ApiError, Code};

use super::plan::Heading;

const WITHHELD: &str = "the reason is withheld, since it follows a poker move of a session that was undone";

#[derive(Deserialize)]
struct Moved {
    state: State,
}

#[derive(Deserialize)]
struct State {
    game: String,
    session: Option<String>,
}

/// A move that is taken back has shown cards that are hidden again, and any later result may repeat them.
/// A refusal that is taken back has brought no penalty.
pub fn censor(headings: &[Heading], results: &mut [Result<Bytes, ApiError>]) {
    let mut shows_cards = false;
    for (heading, result) in headings.iter().zip(results) {
        match result {
            Ok(fields) => {
                let moves = matches!(heading.op.as_deref(), Some("act" | "forfeit"));
                shows_cards = shows_cards || (moves && has_session_secrets(fields));
                if shows_cards {
                    fields.clear();
                }
            }
            Err(error) if shows_cards && error.code != Code::Skipped => error.message = WITHHELD.to_owned(),
            Err(ApiError { code: Code::IllegalAction, message, .. }) => {
                message.truncate(message.rfind(PENALTY_NOTE).unwrap_or(message.len()));
            }
            Err(_) => {}
        }
    }
}

fn has_session_secrets(fields: &[u8]) -> bool {
    serde_json::from_slice(&[b"{", fields, b"}"].concat()).map_or(true, |Moved { state }| {
        state.session.is_some() && find_game(&state.game).map_or(true, |game| game.hidden_information)
    })
}
