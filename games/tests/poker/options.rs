use serde_json::{Value, json};
use simulate_games::Play;
use simulate_games::poker::{Blinds, POKER};

use crate::played;

fn start(config: Value, agents: Option<usize>) -> Result<Play, String> {
    Play::new(&POKER, config.as_object().unwrap(), agents, 1.into()).map_err(|error| error.0)
}

#[test]
fn players_defaults_to_the_stacks_and_then_to_the_agents() {
    let seats = |config, agents| start(config, agents).map(|play| play.game().num_players());
    assert_eq!(seats(json!({"players": null}), None), Ok(2));
    assert_eq!(seats(json!({}), Some(6)), Ok(6));
    assert_eq!(seats(json!({"stacks": [5, 6, 7.0]}), Some(6)), Ok(3));
    assert_eq!(seats(json!({}), Some(10)), Err("poker seats 2 to 9 players, but agents names 10".to_owned()));
}

#[test]
fn stacks_overrides_stack_and_may_be_shorter_than_the_blinds() {
    let poker = played(json!({"stack": 900, "stacks": [5000, 1, 5000], "small_blind": 500}), "");
    assert_eq!(poker.hand().blinds(), Blinds { small: 500, big: 1000 });
    assert_eq!(poker.hand().players().iter().map(|player| player.stack).collect::<Vec<_>>(), [5000, 0, 4000]);
}

#[test]
fn the_deal_is_not_echoed() {
    let play = start(json!({"hands": 3, "deal": {"board": ["2c"]}}), None).unwrap();
    assert_eq!(play.config_echo(), r#"{"hands":3}"#);
}

#[test]
fn a_bad_option_is_refused_with_what_would_be_right() {
    for (config, expected) in [
        (json!({"ante": 1}), "unknown option 'ante'"),
        (json!({"players": 10}), "players must be a whole number from 2 to 9"),
        (json!({"stack": 1_000_000_001}), "stack must be a whole number from 1 to 1000000000"),
        (json!({"small_blind": 101}), "stack must be at least the big blind of 202, not 200"),
        (json!({"small_blind": 0}), "small_blind must be a whole number from 1"),
        (json!({"small_blind": 5, "big_blind": 4}), "at least the small blind of 5"),
        (json!({"small_blind": 600_000_000, "stacks": [1, 1]}), "big_blind must be at most"),
        (json!({"hands": 10_001}), "hands must be a whole number from 1 to 10000"),
        (json!({"reset_stacks": 1}), "true or false"),
        (json!({"button": 2}), "button must be a whole number from 0 to 1"),
        (json!({"stacks": [5]}), "a list of 2 to 9"),
        (json!({"stacks": vec![5; 10]}), "a list of 2 to 9"),
        (json!({"stacks": [5, 0]}), "each of stacks must be a whole number from 1"),
        (json!({"stacks": [5, 5], "players": 3}), "each of the 3 players"),
        (json!({"deal": []}), "an object with hole and board"),
        (json!({"deal": {"flop": []}}), "unknown field 'flop'"),
        (json!({"deal": {"hole": [null, null, null]}}), "deal.hole must be a list of up to 2"),
        (json!({"deal": {"hole": [["As"], null]}}), "two cards"),
        (json!({"deal": {"board": ["2c", "3c", "4c", "5c", "6c", "7c"]}}), "up to 5 cards"),
        (json!({"deal": {"board": ["é"]}}), "a rank (23456789TJQKA) and a suit"),
        (json!({"deal": {"hole": [["As", "Kd"]], "board": ["AS"]}}), "names As twice"),
    ] {
        let message = start(config, None).err().expect(expected);
        assert!(message.contains(expected), "{message}");
    }
}
