//! How a session's estimates settled, for a plot.

use serde::Serialize;

use super::scores::Group;
use super::statistics::round;
use super::{Estimate, MatchResult, Schedule};
use crate::Play;
use crate::poker::Poker;

/// Enough for a smooth line. Each costs a pass over the groups before it.
const MAX_POINTS: usize = 120;

#[derive(Serialize)]
pub struct Curves<'a> {
    /// The field of the report that is estimated.
    measure: &'static str,
    agents: Vec<Curve<'a>>,
}

#[derive(Serialize)]
struct Curve<'a> {
    agent: &'a str,
    points: Vec<Point>,
}

#[derive(Serialize)]
struct Point {
    scored_matches: usize,
    estimate: Option<f64>,
    ci95: Option<[f64; 2]>,
}

impl<'a> Curves<'a> {
    /// Each point is the report of the first so many complete groups, in the order of the schedule.
    pub fn new(schedule: &'a Schedule, results: &[Option<MatchResult>]) -> Self {
        let (size, start) =
            (schedule.group_size(), Play::restore(&schedule.setup).expect("it has started before"));
        let groups = Group::complete(results, size);
        let poker = (start.game() as &dyn std::any::Any).downcast_ref::<Poker>();
        let big_blind = poker.map(|poker| poker.hand().blinds().big as f64);
        let value = |seat, result: &MatchResult| match big_blind {
            Some(_) => result.returns[seat] as f64,
            None => result.half_points(seat) as f64 / 2.0,
        };
        let shown = |value: f64| match big_blind {
            Some(big_blind) => round(value * 100.0 / big_blind, 2),
            None => round(value.clamp(0.0, 1.0), 4),
        };
        let steps = groups.len().min(MAX_POINTS);
        let agents = schedule.agents.iter().enumerate().map(|(agent, name)| {
            let average = |group: &Group| {
                let values =
                    group.matches().map(|(index, result)| value(schedule.seat_of(agent, index), result));
                values.sum::<f64>() / size as f64
            };
            let averages: Vec<_> = groups.iter().map(average).collect();
            let points = (1..=steps).map(|step| step * groups.len() / steps).map(|count| {
                let Estimate { mean, interval } = Estimate::of(&averages[..count]);
                let ci95 = interval.map(|bounds| bounds.map(shown));
                Point { scored_matches: count * size, estimate: mean.map(shown), ci95 }
            });
            Curve { agent: name, points: points.collect() }
        });
        Self { measure: if poker.is_some() { "bb_per_100" } else { "score" }, agents: agents.collect() }
    }
}
