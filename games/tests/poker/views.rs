use serde_json::{Value, json};
use simulate_games::View;
use simulate_games::poker::Poker;

use crate::{column, history, observe, played};

fn three_seats(hands: u64, actions: &str) -> Poker {
    let hole = json!([["As", "Ah"], ["8s", "8h"], ["9s", "7h"]]);
    let deal = json!({"hole": hole, "board": ["2c", "7d", "9c", "3d", "4h"]});
    played(json!({"players": 3, "hands": hands, "reset_stacks": true, "deal": deal}), actions)
}

fn seats_shown(poker: &Poker, view: View) -> Vec<usize> {
    let players = &observe(poker, view)["players"];
    (0..3).filter(|&seat| !players[seat]["cards"].is_null()).collect()
}

#[test]
fn an_observation_has_exactly_the_documented_fields() {
    let expected = json!({
        "hand_number": 2, "street": "preflop", "board": [], "button": 1, "blinds": {"small": 1, "big": 2},
        "pot": 9, "current_bet": 7, "to_call": 5, "raise_range": {"min": 12, "max": 199},
        "actions": [{"street": "preflop", "player": 1, "action": "raise:7"}],
        "players": [
            {"seat": 0, "stack": 197, "bet": 2, "committed": 2, "status": "active", "cards": ["As", "Ts"]},
            {"seat": 1, "stack": 194, "bet": 7, "committed": 7, "status": "active", "cards": null},
        ],
        "last_hand": {
            "hand_number": 1, "button": 0, "board": [],
            "actions": [{"street": "preflop", "player": 0, "action": "fold"}],
            "pots": [{"amount": 2, "eligible": [1], "winners": [1]}], "payouts": [0, 2], "showdown": [],
        },
    });
    assert_eq!(observe(&played(json!({"hands": 2}), "fold bet:7"), View::Current), expected);
}

#[test]
fn each_view_shows_its_own_hole_cards() {
    let running = three_seats(1, "allin fold");
    assert_eq!(
        column(&observe(&running, View::Public)["players"], "status"),
        json!(["allin", "folded", "active"])
    );
    let finished = three_seats(1, "allin fold call");
    assert_eq!(seats_shown(&running, View::Current), [2]);
    assert_eq!(seats_shown(&finished, View::Current), [0, 1, 2]);
    for poker in [running, finished] {
        assert_eq!(seats_shown(&poker, View::Seat(1)), [1]);
        assert_eq!(seats_shown(&poker, View::All), [0, 1, 2]);
        assert!(seats_shown(&poker, View::Public).is_empty());
    }
}

#[test]
fn finished_hands_show_folded_cards_only_to_the_all_view() {
    let poker = three_seats(2, "allin fold call");
    let showdown = json!([
        {"seat": 0, "cards": ["As", "Ah"], "hand": "pair"},
        {"seat": 2, "cards": ["9s", "7h"], "hand": "two_pair"},
    ]);
    for view in [View::Current, View::Seat(0), View::Seat(1), View::Public] {
        let hand = &history(&poker, view)[0];
        assert_eq!(hand["showdown"], showdown);
        assert!(!hand.to_string().contains("8s"));
    }
    assert_eq!(
        history(&poker, View::All)[0]["hole_cards"],
        json!([["As", "Ah"], ["8s", "8h"], ["9s", "7h"]])
    );
}

#[test]
fn a_finished_match_stays_on_its_last_hand_with_the_pot_paid() {
    let seen = observe(&three_seats(1, "call fold check raise:50 fold"), View::Public);
    assert_eq!((&seen["street"], &seen["board"]), (&json!("flop"), &json!(["2c", "7d", "9c"])));
    assert_eq!([&seen["pot"], &seen["current_bet"], &seen["to_call"]], [0, 0, 0]);
    assert_eq!(seen["raise_range"], Value::Null);
    assert_eq!(column(&seen["players"], "stack"), json!([198, 199, 203]));
    assert_eq!(column(&seen["players"], "committed"), json!([2, 1, 2]));
    assert_eq!(seen["last_hand"]["hand_number"], seen["hand_number"]);
}
