//! Users' seeds replay for ever, so these numbers never change. They come from a separate implementation of
//! ChaCha8, written in Python.

use simulate_games::{Rng, Seed};

fn draws(seed: u64, bound: usize, count: usize) -> Vec<usize> {
    let mut rng = Rng::new(&Seed::from(seed));
    (0..count).map(|_| rng.below(bound)).collect()
}

#[test]
fn a_seed_always_draws_the_same_numbers() {
    assert_eq!(draws(0, 1000, 8), [187, 836, 909, 631, 761, 232, 534, 117]);
    assert_eq!(draws(7, 52, 8), [8, 39, 47, 24, 23, 0, 3, 15]);
    assert_eq!(draws(u64::MAX, 1000, 8), [134, 704, 627, 232, 4, 650, 275, 416]);
    assert_eq!(draws(7, 1000, 1000)[996..], [775, 148, 519, 882]);
}

#[test]
fn draws_that_would_be_biased_are_always_skipped_alike() {
    // With this bound three draws in ten are rejected.
    let expected =
        [1885682846, 2787095053, 884781976, 1191144717, 2394762741, 2748459658, 2567525845, 600811124];
    assert_eq!(draws(1, 3_000_000_000, 8), expected);
}

#[test]
fn a_choice_is_one_draw_even_from_one_item() {
    let mut rng = Rng::new(&Seed::from(0));
    assert_eq!(rng.choose(&['a']), 'a');
    assert_eq!(rng.choose(&Vec::from_iter(1000..2000)), 1836);
}

#[test]
fn a_seed_always_shuffles_alike_and_a_longer_shuffle_extends_a_shorter() {
    for count in [1, 4, 10, 11] {
        let mut items = Vec::from_iter(0..10);
        Rng::new(&Seed::from(7)).shuffle_front(&mut items, count);
        let front = count.min(10);
        assert_eq!(items[..front], [1, 7, 9, 6, 3, 5, 4, 0, 2, 8][..front]);
    }
}

#[test]
fn a_seed_always_derives_the_same_seeds() {
    for (purpose, index, expected) in [
        (b"deck", 0, "d13adc3cc62da2d96fc21e258ef99b7569d04a581874d5f4ce62e2feca5dd867"),
        (b"deck", 1, "dd4350197f3473d97a5487629e78b29f6f1f5ea445ed9332c104f98815149a72"),
        (&[255; 4], u64::MAX, "7e3fbe368d65e655273b1860a840bd73cb4aebeb0477af40020e46448ae0d169"),
    ] {
        let derived = Seed::from(7).derive(purpose, index);
        assert_eq!(derived.0.map(|byte| format!("{byte:02x}")).concat(), expected);
    }
}

#[test]
fn a_seed_does_not_print() {
    assert_eq!(format!("{:?}", Seed::from(7)), "Seed(..)");
}
