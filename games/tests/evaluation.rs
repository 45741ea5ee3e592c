//! The statistics keep their promises in seeded simulation, where the truth is known.

use serde_json::{Value, json};
use simulate_games::evaluation::{
    Conduct, Hypotheses, MatchResult, Openings, Report, Schedule, Sprt, Verdict,
};
use simulate_games::poker::Poker;
use simulate_games::{Game, Play, Rng, Seed};

fn schedule(game: &str) -> Schedule {
    let start = Play::new(simulate_games::find(game).unwrap(), &Default::default(), Some(2), Seed::from(0));
    let agents = vec!["a".to_owned(), "b".to_owned()];
    Schedule {
        setup: start.unwrap().setup().clone(),
        agents,
        matches: 0,
        duplicate: true,
        openings: Openings::None,
    }
}

/// The first agent's part of the report on pairs in which it won these amounts.
fn first_agent(schedule: &Schedule, pairs: impl Iterator<Item = [i64; 2]>) -> Value {
    let result = |returns: [i64; 2]| Some(MatchResult { returns: returns.into(), ..MatchResult::default() });
    let results: Vec<_> =
        pairs.flat_map(|[first, second]| [[first, -first], [-second, second]]).map(result).collect();
    json!(Report::new(schedule, &results, &[Conduct::default(); 2], None))["agents"][0].take()
}

fn chance(rng: &mut Rng, probability: f64) -> bool {
    (rng.below(1 << 30) as f64) < probability * f64::from(1 << 30)
}

/// Two games with 30% draws and a mean score of `score`, from an opening that favours one colour.
fn board_pair(rng: &mut Rng, score: f64) -> [i64; 2] {
    let edge = rng.choose(&[0.0, 0.1, 0.25]);
    [edge, -edge].map(|edge| match chance(rng, 0.3) {
        true => 0,
        false => 2 * i64::from(chance(rng, (score + edge - 0.15) / 0.7)) - 1,
    })
}

fn assert_covers(truth: f64, mut interval: impl FnMut(&mut Rng) -> Value) {
    const SESSIONS: usize = 2000;
    let mut rng = Rng::new(&Seed::from(1));
    let covers = |bounds: Value| (bounds[0].as_f64().unwrap()..=bounds[1].as_f64().unwrap()).contains(&truth);
    let share = (0..SESSIONS).filter(|_| covers(interval(&mut rng))).count() as f64 / SESSIONS as f64;
    assert!((0.93..=0.97).contains(&share), "{share} of the intervals cover {truth}");
}

#[test]
fn score_and_elo_intervals_cover_the_truth_95_times_in_100() {
    let schedule = schedule("chess");
    for (field, truth) in [("score_ci95", 0.58), ("elo_ci95", 56.07)] {
        assert_covers(truth, |rng| {
            first_agent(&schedule, (0..100).map(|_| board_pair(rng, 0.58)))[field].take()
        });
    }
}

#[test]
fn win_rate_intervals_cover_the_truth_95_times_in_100() {
    // Cards that cancel within a pair, and then a pot that is seldom large and is won 55 times in 100.
    const POTS: [i64; 10] = [1, 1, 1, 2, 2, 2, 6, 6, 29, 200];
    let pair = |rng: &mut Rng| {
        let cards = rng.below(101) as i64 - 50;
        [cards, -cards].map(|luck| luck + rng.choose(&POTS) * if chance(rng, 0.55) { 1 } else { -1 })
    };
    // A tenth of the mean pot of 25 chips, in big blinds of 2, for 100 hands.
    let (schedule, truth) = (schedule("poker"), 125.0);
    assert_covers(truth, |rng| first_agent(&schedule, (0..500).map(|_| pair(rng)))["bb_per_100_ci95"].take());
}

/// The share of tests that end in `wrong` when the first agent's true Elo is `elo`.
fn error_rate(hypotheses: Hypotheses, elo: f64, wrong: Verdict) -> f64 {
    const TESTS: usize = 4000;
    let (mut rng, score) = (Rng::new(&Seed::from(2)), 1.0 / (1.0 + 10f64.powf(-elo / 400.0)));
    let mut verdict = || {
        let mut sprt = Sprt::new(hypotheses);
        while sprt.verdict().is_none() {
            sprt.add((board_pair(&mut rng, score).iter().sum::<i64>() + 2) as usize);
        }
        sprt.verdict()
    };
    (0..TESTS).filter(|_| verdict() == Some(wrong)).count() as f64 / TESTS as f64
}

#[test]
fn the_sequential_test_errs_no_more_than_alpha_and_beta_allow() {
    for (elo0, elo1, alpha, beta) in [(0.0, 50.0, 0.05, 0.05), (-30.0, 30.0, 0.02, 0.1)] {
        let hypotheses = Hypotheses { elo0, elo1, alpha, beta };
        let rates = [error_rate(hypotheses, elo0, Verdict::H1), error_rate(hypotheses, elo1, Verdict::H0)];
        // Far fewer errors than allowed would mean that games are being wasted.
        assert!((alpha / 3.0..=alpha).contains(&rates[0]), "{rates:?} for {hypotheses:?}");
        assert!((beta / 3.0..=beta).contains(&rates[1]), "{rates:?} for {hypotheses:?}");
    }
}

#[test]
fn pairs_that_all_end_alike_reach_a_verdict() {
    for (half_points, expected) in [(0, Verdict::H0), (2, Verdict::H0), (4, Verdict::H1)] {
        let mut sprt = Sprt::new(Hypotheses { elo0: 0.0, elo1: 20.0, alpha: 0.05, beta: 0.05 });
        while sprt.verdict().is_none() && sprt.pairs() < 1000 {
            sprt.add(half_points);
        }
        assert_eq!(sprt.verdict(), Some(expected));
    }
}

fn all_in_returns(config: Value, actions: &[&str], seed: u64) -> Option<Vec<f64>> {
    let mut poker = Poker::new(config.as_object().unwrap(), None, &Seed::from(0)).unwrap();
    actions.iter().for_each(|text| poker.apply(poker.parse_action(text).unwrap()));
    poker.hand().all_in_returns(&mut Rng::new(&Seed::from(seed))).map(|returns| returns.to_vec())
}

#[test]
fn sampled_boards_give_aces_their_known_equity_against_kings() {
    let config = json!({"deal": {"hole": [["As", "Ah"], ["Kd", "Kc"]]}});
    let won: f64 =
        (0..1000).map(|seed| all_in_returns(config.clone(), &["allin", "call"], seed).unwrap()[0]).sum();
    let equity = (won / 1000.0 + 200.0) / 400.0;
    assert!((equity - 0.8126).abs() < 0.003, "{equity}");
}

#[test]
fn each_side_pot_is_shared_by_its_own_equities() {
    let hole = [["As", "Ah"], ["Ks", "Kh"], ["Qs", "Qh"]];
    let config = json!({"stacks": [10, 50, 50], "deal": {"hole": hole, "board": ["2c", "3d", "7c", "8d"]}});
    let actions = ["call", "call", "check", "check", "check", "check", "allin", "call", "call"];
    // Of 42 rivers, two are kings and two queens. The pots are 30 and 80.
    let wins = [38.0 * 30.0, 2.0 * 30.0 + 40.0 * 80.0, 2.0 * 110.0];
    let expected = [wins[0] / 42.0 - 10.0, wins[1] / 42.0 - 50.0, wins[2] / 42.0 - 50.0];
    assert_eq!(all_in_returns(config, &actions, 0).unwrap(), expected);
}

#[test]
fn a_fold_and_an_all_in_on_the_river_are_not_adjusted() {
    assert_eq!(all_in_returns(json!({}), &["allin", "fold"], 0), None);
    let to_the_river = ["call", "check", "check", "check", "check", "check", "allin", "call"];
    assert_eq!(all_in_returns(json!({}), &to_the_river, 0), None);
}
