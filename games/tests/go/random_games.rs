//! Random games, compared with the reference after every move.

use std::collections::HashSet;

use serde_json::json;
use simulate_games::go::{Colour, Go};
use simulate_games::{Action, Game, Rng, Seed};

use crate::reference::{Reference, Refusal};
use crate::{legal_actions, observation, start};

/// Checks the verdict on every point and returns the legal ones.
fn compare_points(go: &Go, reference: &Reference, met: &mut HashSet<Refusal>) -> Vec<usize> {
    let mut legal = Vec::new();
    for point in 0..go.size() * go.size() {
        let name = reference.name(point);
        match (reference.try_stone(point), go.parse_action(&name)) {
            (Ok(_), Ok(action)) if action == Action(point as u64) => legal.push(point),
            (Err(refusal), Err(message)) => {
                let word = match refusal {
                    Refusal::Occupied => "occupied",
                    Refusal::Suicide => "suicide",
                    Refusal::Repeat { .. } => "ko",
                };
                assert!(message.0.contains(word), "{message} is no {refusal:?}");
                met.insert(refusal);
            }
            (expected, got) => {
                panic!("{name} gave {got:?}, not {:?}, in {}", expected.err(), observation(go))
            }
        }
    }
    let names = legal.iter().map(|&point| reference.name(point));
    assert_eq!(legal_actions(go), names.chain(["pass".to_owned()]).collect::<Vec<_>>());
    assert_eq!(go.legal_points().points().collect::<Vec<_>>(), legal);
    legal
}

/// Without `spare_eyes` the players fill their eyes and pass at times, which makes long games full of
/// captures and repeats. The rollout's choice is checked either way.
fn compare_game(size: usize, max_moves: usize, seed: u64, spare_eyes: bool, met: &mut HashSet<Refusal>) {
    let mut go = start(json!({"size": size, "komi": 0.5, "max_moves": max_moves}));
    let (mut reference, mut rng) = (Reference::new(size), Rng::new(&Seed::from(seed)));
    let mut passed = false;
    while go.outcome().is_none() {
        let legal = compare_points(&go, &reference, met);
        let sensible: Vec<_> = legal.iter().copied().filter(|&point| !reference.is_own_eye(point)).collect();
        let number = |point: Option<usize>| Action(point.unwrap_or(size * size) as u64);
        let drawn = go.random_action(&mut rng.clone());
        let mut point = (!sensible.is_empty()).then(|| rng.choose(&sensible));
        assert_eq!(drawn, number(point));
        if !spare_eyes {
            let passes = legal.is_empty() || (!passed && rng.below(8) == 0);
            point = (!passes).then(|| rng.choose(&legal));
        }
        passed = point.is_none();
        go.apply(number(point));
        reference.play(point);

        let (got, expected) = (observation(&go), reference.observation(0.5));
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&got[field], value, "{field} on size {size} with seed {seed}");
        }
    }
}

#[test]
fn rollouts_agree_with_the_reference_on_every_size() {
    for size in 5..=19 {
        compare_game(size, 2000, size as u64, true, &mut HashSet::new());
    }
}

#[test]
fn games_full_of_repeats_agree_with_the_reference() {
    let mut met = HashSet::new();
    for (size, games, max_moves) in [(5, 40, 500), (6, 10, 500), (8, 1, 2000), (9, 1, 2000), (19, 1, 1000)] {
        for seed in 0..games {
            compare_game(size, max_moves, seed, false, &mut met);
        }
    }
    let repeats = [true, false].map(|captures| Refusal::Repeat { captures });
    assert_eq!(met, HashSet::from([Refusal::Occupied, Refusal::Suicide, repeats[0], repeats[1]]));
}

#[test]
fn packed_stones_follow_reading_order() {
    let go = crate::played(json!({"size": 19}), "A19 T1 H16 B19");
    assert_eq!(go.stones(Colour::Black).words(), &[1, 1, 0, 0, 0, 0]);
    assert_eq!(go.stones(Colour::White).words(), &[2, 0, 0, 0, 0, 1 << 40]);
}
