//! One agent's figures in a report: a score and Elo in board games, and a win rate in poker.

use serde::{Serialize, Serializer};

use super::statistics::{elo, likelihood_of_superiority, ratio, round};
use super::{Estimate, MatchResult, Schedule};
use crate::poker::Chips;
use crate::{MAX_SEATS, Seat};

const POSITIONS: [&str; MAX_SEATS] =
    ["button", "small_blind", "big_blind", "seat_3", "seat_4", "seat_5", "seat_6", "seat_7", "seat_8"];
const HEADS_UP_POSITIONS: [&str; 2] = ["button", "big_blind"];

/// A JSON object that keeps its order.
pub struct Named<T>(pub Vec<(&'static str, T)>);

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

/// The matches of one deal, all finished.
pub struct Group<'a> {
    first_index: usize,
    results: &'a [Option<MatchResult>],
}

impl<'a> Group<'a> {
    pub fn complete(results: &'a [Option<MatchResult>], size: usize) -> Vec<Self> {
        let all = results.chunks_exact(size).enumerate();
        let complete = all.filter(|(_, results)| results.iter().all(Option::is_some));
        complete.map(|(deal, results)| Self { first_index: deal * size, results }).collect()
    }

    /// Each with its index in the schedule.
    pub fn matches(&self) -> impl Iterator<Item = (usize, &MatchResult)> {
        (self.first_index..).zip(self.results.iter().flatten())
    }
}

/// The scored matches as one agent played them.
#[derive(Clone, Copy)]
struct Record<'a> {
    agent: usize,
    schedule: &'a Schedule,
    groups: &'a [Group<'a>],
}

impl<'a> Record<'a> {
    fn seated(self, group: &'a Group) -> impl Iterator<Item = (Seat, &'a MatchResult)> {
        group.matches().map(move |(index, result)| (self.schedule.seat_of(self.agent, index), result))
    }

    fn matches(self) -> impl Iterator<Item = (Seat, &'a MatchResult)> {
        self.groups.iter().flat_map(move |group| self.seated(group))
    }

    /// Of `value` for each match, with each group's average as one sample.
    fn estimate(self, value: impl Fn(Seat, &MatchResult) -> f64) -> Estimate {
        let average = |group| {
            let total: f64 = self.seated(group).map(|(seat, result)| value(seat, result)).sum();
            total / self.schedule.group_size() as f64
        };
        Estimate::of(&self.groups.iter().map(average).collect::<Vec<_>>())
    }
}

#[derive(Serialize)]
pub struct BoardScore {
    #[serde(flatten)]
    tally: Tally,
    score_ci95: Option<[f64; 2]>,
    elo: Option<f64>,
    elo_ci95: Option<[Option<f64>; 2]>,
    los: f64,
    by_seat: Named<Tally>,
    /// Only in Go, where it is `null` until a game has been counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    average_margin: Option<Option<f64>>,
}

#[derive(Serialize)]
struct Tally {
    matches: usize,
    wins: usize,
    draws: usize,
    losses: usize,
    score: Option<f64>,
}

impl Tally {
    fn new([losses, draws, wins]: [usize; 3]) -> Self {
        let matches = wins + draws + losses;
        let score = ratio(wins as f64 + draws as f64 / 2.0, matches).map(|score| round(score, 4));
        Self { matches, wins, draws, losses, score }
    }
}

impl BoardScore {
    pub fn of(agent: usize, schedule: &Schedule, groups: &[Group]) -> Self {
        let (record, game) = (Record { agent, schedule, groups }, schedule.game_type().name);
        let (mut counts, mut margins) = ([[0; 3]; 2], Vec::new());
        for (seat, result) in record.matches() {
            counts[seat][result.half_points(seat)] += 1;
            margins.extend(result.margin.map(|margin| if seat == 0 { margin } else { -margin }));
        }
        let colours = match game {
            "chess" => ["white", "black"],
            "go" => ["black", "white"],
            _ => ["first", "second"],
        };
        let tally = Tally::new(std::array::from_fn(|points| counts[0][points] + counts[1][points]));
        let Estimate { mean, interval } =
            record.estimate(|seat, result| result.half_points(seat) as f64 / 2.0);
        let rating = |score| elo(score).map(|elo| round(elo, 1));
        Self {
            score_ci95: interval.map(|bounds| bounds.map(|bound| round(bound.clamp(0.0, 1.0), 4))),
            elo: mean.and_then(rating),
            elo_ci95: interval.map(|bounds| bounds.map(rating)),
            los: round(likelihood_of_superiority(tally.wins, tally.losses), 4),
            by_seat: Named(colours.into_iter().zip(counts.map(Tally::new)).collect()),
            average_margin: (game == "go").then(|| Estimate::of(&margins).mean.map(|mean| round(mean, 2))),
            tally,
        }
    }
}

#[derive(Serialize)]
pub struct PokerScore {
    hands: usize,
    net_chips: f64,
    net_big_blinds: f64,
    #[serde(flatten)]
    rate: WinRate,
    mbb_per_hand: Option<f64>,
    all_in_adjusted: WinRate,
    by_position: Named<Position>,
}

#[derive(Serialize)]
struct WinRate {
    bb_per_100: Option<f64>,
    bb_per_100_ci95: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct Position {
    hands: usize,
    bb_per_100: Option<f64>,
}

impl PokerScore {
    pub fn of(agent: usize, schedule: &Schedule, groups: &[Group], big_blind: Chips) -> Self {
        let (record, big_blind) = (Record { agent, schedule, groups }, big_blind as f64);
        let mut seats = [(0, 0); MAX_SEATS];
        for (seat, result) in record.matches() {
            seats[seat] = (seats[seat].0 + 1, seats[seat].1 + result.returns[seat]);
        }
        let per_100 = |chips_a_hand: f64| round(chips_a_hand * 100.0 / big_blind, 2);
        let rate = |Estimate { mean, interval }| WinRate {
            bb_per_100: mean.map(per_100),
            bb_per_100_ci95: interval.map(|bounds: [f64; 2]| bounds.map(per_100)),
        };
        let won = |seat: Seat, result: &MatchResult| result.returns[seat] as f64;
        let actual = record.estimate(won);
        let adjusted = record.estimate(|seat, result| {
            result.all_in_returns.as_ref().map_or_else(|| won(seat, result), |expected| expected[seat])
        });
        let names = match schedule.agents.len() {
            2 => &HEADS_UP_POSITIONS[..],
            seats => &POSITIONS[..seats],
        };
        let positions = seats
            .map(|(hands, chips)| Position { hands, bb_per_100: ratio(chips as f64, hands).map(per_100) });
        let net_chips = seats.iter().map(|(_, chips)| chips).sum::<i64>() as f64;
        Self {
            hands: groups.len() * schedule.group_size(),
            net_chips,
            net_big_blinds: round(net_chips / big_blind, 2),
            rate: rate(actual),
            mbb_per_hand: actual.mean.map(|chips| round(chips * 1000.0 / big_blind, 1)),
            all_in_adjusted: rate(adjusted),
            by_position: Named(names.iter().copied().zip(positions).collect()),
        }
    }
}
