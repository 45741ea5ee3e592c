//! A session's report: a pure function of its schedule and its results.

use std::any::Any;

use serde::{Deserialize, Serialize};

use super::scores::{BoardScore, Group, Named, PokerScore};
use super::statistics::round;
use super::{MatchResult, Schedule, Sprt, Verdict};
use crate::play::mix;
use crate::poker::Poker;
use crate::{Forfeit, Play, bots};

/// With fewer different groups than this share, an interval is over 5% too narrow.
const DISTINCT_ENOUGH: f64 = 0.9;

/// What an agent did that results do not show. This is a stored format.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Conduct {
    pub illegal_actions: u64,
    /// Played for it by `on_illegal`.
    pub random_moves: u64,
}

#[derive(Serialize)]
pub struct Report<'a> {
    scored_matches: usize,
    finished_matches: usize,
    groups: usize,
    group_size: usize,
    distinct_games: usize,
    warnings: Vec<String>,
    agents: Vec<AgentReport<'a>>,
    #[serde(flatten)]
    test: Option<Test>,
}

#[derive(Serialize)]
struct AgentReport<'a> {
    agent: &'a str,
    builtin: bool,
    #[serde(flatten)]
    conduct: Conduct,
    forfeits: Named<usize>,
    #[serde(flatten)]
    score: Score,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Score {
    Board(BoardScore),
    Poker(PokerScore),
}

#[derive(Serialize)]
struct Test {
    pentanomial: [usize; 5],
    sprt: Progress,
}

#[derive(Serialize)]
struct Progress {
    llr: f64,
    lower: f64,
    upper: f64,
    decision: Option<Verdict>,
}

impl<'a> Report<'a> {
    /// `results` has a place for each match that has started, and `conduct` one for each agent.
    pub fn new(
        schedule: &'a Schedule,
        results: &[Option<MatchResult>],
        conduct: &[Conduct],
        sprt: Option<&Sprt>,
    ) -> Self {
        let group_size = schedule.group_size();
        let groups = Group::complete(results, group_size);
        let start = Play::restore(&schedule.setup).expect("this setup has started a game before");
        let poker = (start.game() as &dyn Any).downcast_ref::<Poker>();
        let forfeits = count_forfeits(schedule, results);
        let agents = schedule.agents.iter().enumerate().map(|(agent, name)| AgentReport {
            agent: name,
            builtin: bots::find(start.game_type(), name).is_some(),
            conduct: conduct[agent],
            forfeits: Named(Forfeit::ALL.map(Forfeit::reason).into_iter().zip(forfeits[agent]).collect()),
            score: match poker {
                Some(poker) => {
                    Score::Poker(PokerScore::of(agent, schedule, &groups, poker.hand().blinds().big))
                }
                None => Score::Board(BoardScore::of(agent, schedule, &groups)),
            },
        });
        Self {
            scored_matches: groups.len() * group_size,
            finished_matches: results.iter().flatten().count(),
            groups: groups.len(),
            group_size,
            distinct_games: distinct(groups.iter().flat_map(fingerprints)),
            warnings: warn_of_repeats(&groups).into_iter().collect(),
            agents: agents.collect(),
            test: sprt.map(|sprt| {
                let [lower, upper] = sprt.bounds().map(|bound| round(bound, 4));
                let progress = Progress { llr: round(sprt.llr, 4), lower, upper, decision: sprt.verdict() };
                Test { pentanomial: sprt.pentanomial, sprt: progress }
            }),
        }
    }
}

/// For each agent and reason, over every finished match.
fn count_forfeits(schedule: &Schedule, results: &[Option<MatchResult>]) -> Vec<[usize; Forfeit::ALL.len()]> {
    let mut counts = vec![[0; Forfeit::ALL.len()]; schedule.agents.len()];
    for (index, result) in results.iter().enumerate() {
        for (seat, why) in result.iter().flat_map(|result| &result.forfeits) {
            counts[schedule.agent_in(*seat, index)][*why as usize] += 1;
        }
    }
    counts
}

fn fingerprints(group: &Group) -> impl Iterator<Item = u64> {
    group.matches().map(|(_, result)| result.fingerprint)
}

fn distinct(hashes: impl Iterator<Item = u64>) -> usize {
    let mut hashes: Vec<_> = hashes.collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes.len()
}

fn warn_of_repeats(groups: &[Group]) -> Option<String> {
    let (all, different) =
        (groups.len(), distinct(groups.iter().map(|group| fingerprints(group).fold(0, mix))));
    ((different as f64) < DISTINCT_ENOUGH * all as f64).then(|| {
        format!(
            "only {different} of {all} groups differ from each other, and repeats make the intervals too narrow: \
             give more opening_plies or openings"
        )
    })
}
