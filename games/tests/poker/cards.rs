use std::collections::HashSet;

use serde_json::{Value, json};
use simulate_games::poker::{Card, Poker, Seats, Strength};
use simulate_games::{Game, View};

use crate::{column, observe, play, played, seeded};

fn strength(text: &str) -> Strength {
    let cards: Vec<_> = text.split(' ').map(|card| Card::parse(card).unwrap()).collect();
    Strength::of([cards[0], cards[1]], &cards[2..])
}

fn hole_cards(poker: &Poker) -> Value {
    column(&observe(poker, View::All)["players"], "cards")
}

/// The board that a heads-up match would show if both seats went all-in now.
fn runout(poker: &Poker) -> Value {
    let mut poker = poker.clone();
    play(&mut poker, "allin call");
    observe(&poker, View::All)["last_hand"]["board"].clone()
}

#[test]
fn five_card_hands_have_their_known_frequencies() {
    let deck: Vec<_> = Card::all().collect();
    let (mut counts, mut seen) = ([0; 9], Vec::new());
    for first in 0..52 {
        for second in 0..first {
            for third in 0..second {
                for fourth in 0..third {
                    for fifth in 0..fourth {
                        let board = [deck[third], deck[fourth], deck[fifth]];
                        let strength = Strength::of([deck[first], deck[second]], &board);
                        counts[strength.category() as usize] += 1;
                        seen.push(strength);
                    }
                }
            }
        }
    }
    assert_eq!(counts, [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 40]);
    assert_eq!(seen.into_iter().collect::<HashSet<_>>().len(), 7_462);
}

#[test]
fn seven_cards_rank_by_their_best_five() {
    let ladder = [
        ("As Kd 9c 7h 5s 3d 2c", "high_card"),
        ("2s 2d 9c 7h 5s 4d Jc", "pair"),
        ("Qs Qd 7c 7h 5s 5d 2c", "two_pair"),
        ("Qs Qd 7c 7h 2s 2d 6c", "two_pair"),
        ("2s 2d 2c 7h 5s 4d Jc", "three_of_a_kind"),
        ("As 2d 3c 4h 5s Kd Kc", "straight"),
        ("6s 2d 3c 4h 5s Kd Qc", "straight"),
        ("2s 3s 4s 5s 7s 6d 8c", "flush"),
        ("3s 3d 3c 2h 2s 2d Ac", "full_house"),
        ("2s 2d 2c 2h 3s 3d 3c", "four_of_a_kind"),
        ("As 2s 3s 4s 5s 6d Ks", "straight_flush"),
        ("As Ks Qs Js Ts 2d 2c", "straight_flush"),
    ];
    for (cards, name) in ladder {
        assert_eq!(strength(cards).category().name(), name, "{cards}");
    }
    assert!(ladder.windows(2).all(|pair| strength(pair[0].0) < strength(pair[1].0)));
    assert_eq!(strength("2c 3d As Ah Kd Qs 9c"), strength("4c 5d As Ah Kd Qs 9c"));
}

/// The expected cards come from a separate implementation of ChaCha8 and of the documented draw.
#[test]
fn a_seed_deals_the_same_cards_for_ever() {
    let mut poker = seeded(json!({"hands": 2}), 7);
    assert_eq!(hole_cards(&poker), json!([["7s", "5h"], ["7d", "Ac"]]));
    assert_eq!(runout(&poker), json!(["Ts", "3c", "Th", "9c", "Kh"]));

    let mut reshuffled = poker.clone();
    reshuffled.reshuffle(&8.into());
    assert_eq!(runout(&reshuffled), json!(["5s", "7h", "7c", "Kh", "Js"]));

    play(&mut poker, "fold");
    assert_eq!(hole_cards(&poker), json!([["As", "Ts"], ["Ad", "6c"]]));
    assert_eq!(runout(&poker), json!(["Qd", "2d", "Qh", "5s", "Js"]));
    assert_eq!(hole_cards(&seeded(json!({}), 0)), json!([["4c", "Qs"], ["3s", "Qc"]]));
}

#[test]
fn the_seed_completes_a_partial_deal_without_repeating_a_card() {
    let mut drawn = HashSet::new();
    for seed in 0..500 {
        let deal = json!({"hole": [null, ["as", " 10D "]], "board": ["2c"]});
        let poker = seeded(json!({"players": 9, "deal": deal}), seed);
        let mut hand = poker.hand().clone();
        while !hand.is_over() {
            hand.apply(hand.check_or_call());
        }
        let holes = (0..9).flat_map(|seat| hand.hole_cards(seat).unwrap());
        let cards: Vec<_> = holes.chain(hand.board().iter().copied()).map(|card| card.to_string()).collect();
        assert_eq!([&cards[2], &cards[3], &cards[18]], ["As", "Td", "2c"]);
        assert_eq!(cards.iter().collect::<HashSet<_>>().len(), 23);
        drawn.insert(cards[17].clone());
    }
    assert_eq!(drawn.len(), 49);
}

#[test]
fn a_reshuffle_replaces_undealt_cards_and_later_decks_only() {
    let original = played(json!({"hands": 2, "reset_stacks": true}), "call check");
    let mut copy = original.clone();
    copy.reshuffle(&8.into());
    assert_eq!(observe(&copy, View::All), observe(&original, View::All));
    assert_ne!(runout(&copy), runout(&original));
    let next_hole_cards = |mut poker: Poker| {
        play(&mut poker, "raise fold");
        hole_cards(&poker)
    };
    assert_ne!(next_hole_cards(copy), next_hole_cards(original));
}

#[test]
fn a_reshuffle_leaves_a_finished_match_alone() {
    let mut poker = played(json!({}), "allin call");
    let before = observe(&poker, View::All);
    poker.reshuffle(&8.into());
    assert_eq!(observe(&poker, View::All), before);
}

#[test]
fn a_redraw_does_not_depend_on_the_cards_that_it_replaces() {
    let redrawn = |seed| {
        let mut hand = seeded(json!({"deal": {"hole": [["As", "Kd"]]}}), seed).hand().clone();
        hand.redraw(Seats::default().with(0), &5.into());
        while !hand.is_over() {
            hand.apply(hand.check_or_call());
        }
        (hand.hole_cards(0).unwrap(), hand.hole_cards(1), hand.board().to_vec())
    };
    assert_eq!(redrawn(1), redrawn(2));
    assert_eq!(redrawn(1).0.map(|card| card.to_string()), ["As", "Kd"]);
}
