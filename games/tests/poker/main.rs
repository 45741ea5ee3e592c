//! No-limit hold'em, through the crate's public interface.

mod betting;
mod cards;
mod matches;
mod options;
mod pots;
mod views;

use serde_json::Value;
use simulate_games::poker::Poker;
use simulate_games::{Game, View};

fn seeded(config: Value, seed: u64) -> Poker {
    Poker::new(config.as_object().unwrap(), None, &seed.into()).unwrap()
}

/// A match after `actions`, which are separated by spaces.
fn played(config: Value, actions: &str) -> Poker {
    let mut poker = seeded(config, 7);
    play(&mut poker, actions);
    poker
}

fn play(poker: &mut Poker, actions: &str) {
    for text in actions.split_whitespace() {
        poker.apply(poker.parse_action(text).unwrap_or_else(|error| panic!("{text}: {error}")));
    }
}

fn refusal(poker: &Poker, text: &str) -> String {
    poker.parse_action(text).expect_err(text).0
}

fn written(write: impl FnOnce(&mut Vec<u8>)) -> Value {
    let mut out = Vec::new();
    write(&mut out);
    serde_json::from_slice(&out).unwrap()
}

fn observe(poker: &Poker, view: View) -> Value {
    written(|out| poker.write_observation(view, out))
}

fn legal_actions(poker: &Poker) -> Value {
    written(|out| poker.write_legal_actions(out))
}

fn history(poker: &Poker, view: View) -> Value {
    written(|out| assert!(poker.write_history(view, out)))
}

/// One field of every entry of a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}
