use serde_json::{Value, json};
use simulate_games::poker::{Blinds, Deal, Decision, Hand, Player, Status, Street};
use simulate_games::{Game, Rng, View};

use crate::{column, observe, played};

/// Seat 0 has the best cards, then seat 1, and so on.
fn ranked(stacks: &[u64]) -> Value {
    let hole = &[["As", "Ah"], ["Ks", "Kh"], ["Qs", "Qh"], ["Js", "Jh"]][..stacks.len()];
    json!({"stacks": stacks, "deal": {"hole": hole, "board": ["2c", "7d", "9c", "3d", "4h"]}})
}

fn net(hand: &Hand) -> Vec<i64> {
    hand.players().iter().map(Player::net).collect()
}

#[test]
fn each_all_in_wins_only_what_it_covered_and_the_uncalled_rest_goes_back() {
    let poker = played(ranked(&[10, 30, 60, 100]), "allin call call call");
    let last = &observe(&poker, View::All)["last_hand"];
    let pots = json!([
        {"amount": 40, "eligible": [0, 1, 2, 3], "winners": [0]},
        {"amount": 60, "eligible": [1, 2, 3], "winners": [1]},
        {"amount": 60, "eligible": [2, 3], "winners": [2]},
    ]);
    assert_eq!((&last["pots"], &last["payouts"]), (&pots, &json!([40, 60, 60, 0])));
    assert_eq!(poker.returns()[..], [30.0, 30.0, 0.0, -60.0]);
}

#[test]
fn folded_chips_stay_in_the_pots_without_splitting_them() {
    let poker = played(ranked(&[10, 100, 100, 100]), "raise:20 call fold call raise:50 fold");
    let pots = json!([
        {"amount": 31, "eligible": [0, 2], "winners": [0]},
        {"amount": 20, "eligible": [2], "winners": [2]},
    ]);
    assert_eq!(observe(&poker, View::All)["last_hand"]["pots"], pots);
    assert_eq!(poker.returns()[..], [21.0, -1.0, 0.0, -20.0]);
}

#[test]
fn all_odd_chips_go_to_the_first_winner_left_of_the_button() {
    let deal = json!({"board": ["As", "Ks", "Qs", "Js", "Ts"]});
    let checks = "check ".repeat(10);
    let three_ways = |button: usize| {
        let config = json!({"players": 4, "button": button, "small_blind": 2, "big_blind": 4, "deal": deal});
        played(config, &format!("call call fold {checks}")).returns()
    };
    assert_eq!(three_ways(0)[..], [0.0, -2.0, 2.0, 0.0]);
    assert_eq!(three_ways(2)[..], [2.0, 0.0, 0.0, -2.0]);
}

#[test]
fn a_forced_fold_off_turn_leaves_the_turn_and_the_price_alone() {
    let mut hand = played(ranked(&[100; 4]), "raise:10").hand().clone();
    assert!(hand.force_fold(3));
    assert_eq!((hand.actor(), hand.to_call(), hand.status(3)), (Some(0), 10, Status::Folded));
    assert!(hand.force_fold(1));
    hand.apply(Decision::Call);
    hand.apply(Decision::Fold);
    assert_eq!(net(&hand), [13, -1, -2, -10]);
}

#[test]
fn a_forced_fold_with_nothing_to_call_can_close_the_street() {
    let mut hand = played(ranked(&[100; 3]), "call call").hand().clone();
    assert!(hand.force_fold(2));
    assert_eq!((hand.street(), hand.actor(), hand.pot()), (Street::Flop, Some(1), 6));
}

#[test]
fn the_last_seat_left_wins_the_blinds_without_having_bet() {
    let mut hand = played(ranked(&[100; 3]), "").hand().clone();
    assert!(hand.force_fold(2) && hand.force_fold(1));
    assert_eq!(net(&hand), [2, -1, -1]);
    assert!(!hand.force_fold(0));
}

#[test]
fn an_all_in_seat_cannot_be_folded_and_wins_no_more_than_it_covered() {
    let mut hand = played(ranked(&[10, 100, 30, 100]), "raise:50 call call").hand().clone();
    assert!(!hand.force_fold(0));
    assert!(hand.force_fold(1) && hand.force_fold(3));
    assert_eq!(hand.actor(), Some(2));

    let mut called = hand.clone();
    called.apply(Decision::Call);
    assert_eq!(net(&called), [30, -30, 30, -30]);
    hand.apply(Decision::Fold);
    assert_eq!(net(&hand), [22, -10, -2, -10]);
}

#[test]
fn empty_seats_get_no_button_no_blind_and_no_cards() {
    let hand = Hand::new(&[0, 50, 0, 0, 50], 2, Blinds { small: 1, big: 2 }, Deal::new(5, &1.into()));
    assert_eq!((hand.button(), hand.actor()), (4, Some(4)));
    assert_eq!(hand.players().iter().map(|player| player.bet).collect::<Vec<_>>(), [0, 2, 0, 0, 1]);
    assert_eq!((hand.status(0), hand.hole_cards(0)), (Status::Out, None));
}

#[test]
fn the_largest_stacks_do_not_overflow() {
    let poker = played(json!({"players": 9, "stack": 1_000_000_000}), &"allin ".repeat(9));
    assert_eq!(column(&observe(&poker, View::All)["last_hand"]["pots"], "amount"), json!([9_000_000_000u64]));
}

fn random_hand(rng: &mut Rng, seed: u64) -> Hand {
    let seats = 2 + rng.below(8);
    let mut stacks: Vec<u64> = (0..seats).map(|_| rng.choose(&[0, 1, 3, 8, 9, 25, 60, 200])).collect();
    stacks[0] += 1;
    stacks[seats - 1] += 1;
    let small = 1 + rng.below(3) as u64;
    let blinds = Blinds { small, big: small + rng.below(4) as u64 };
    Hand::new(&stacks, rng.below(seats), blinds, Deal::new(seats, &seed.into()))
}

fn assert_paid_fairly(hand: &Hand) {
    let players = hand.players();
    let committed: u64 = players.iter().map(|player| player.committed).sum();
    assert_eq!(hand.pots().map(|pot| pot.amount).sum::<u64>(), committed);
    assert!(hand.pots().all(|pot| pot.amount > 0));
    for (seat, player) in players.iter().enumerate() {
        let covered: u64 = players.iter().map(|other| other.committed.min(player.starting_stack)).sum();
        assert!(player.payout <= if hand.live().contains(seat) { covered } else { 0 });
    }
}

#[test]
fn random_play_with_forced_folds_conserves_chips_and_replays() {
    let mut rng = Rng::new(&3.into());
    for seed in 0..10_000 {
        let start = random_hand(&mut rng, seed);
        let chips = |hand: &Hand| hand.pot() + hand.players().iter().map(|player| player.stack).sum::<u64>();
        let total: u64 = start.players().iter().map(|player| player.starting_stack).sum();
        let mut hand = start.clone();
        while let Some(actor) = hand.actor() {
            assert_eq!((hand.status(actor), chips(&hand)), (Status::Active, total));
            match rng.below(4) {
                0 => _ = hand.force_fold(rng.below(hand.players().len())),
                1 => hand.apply(hand.check_or_call()),
                _ => {
                    let decision = hand.random_decision(&mut rng);
                    hand.validate(decision).unwrap();
                    hand.apply(decision);
                }
            }
        }
        assert_eq!(chips(&hand), total);
        assert_paid_fairly(&hand);

        let mut again = start;
        hand.moves().iter().for_each(|played| again.replay(played.seat(), played.decision()));
        assert_eq!((again.players(), again.moves()), (hand.players(), hand.moves()));
    }
}
