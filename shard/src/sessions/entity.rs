//! A session: its schedule, the matches that it has started, and their results.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use simulate_common::api::Id;
use simulate_games::evaluation::{Conduct, Draw, MatchResult, Schedule, Sprt};
use simulate_games::{Play, Seat};

use crate::entity::{Entity, Journal, RestoreError};
use crate::matches::Penalties;
use crate::settings::ShardSettings;

/// Towards `--max-matches`, a session counts as one match and one more for each of this many that it schedules.
const RESULTS_PER_WEIGHT: usize = 1000;

/// This is a stored format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    pub schedule: Schedule,
    /// Only a seed that the user chose.
    pub seed: Option<u64>,
    pub penalties: Penalties,
    /// Over the groups before the first that is incomplete, so that the order of finishing cannot sway it.
    pub sprt: Option<Sprt>,
    pub created_at: u64,
    pub updated_at: u64,
    /// One for each agent.
    pub conduct: Vec<Conduct>,
    /// Of the matches that have started, by index.
    pub ids: Vec<Id>,
    pub results: Vec<Option<MatchResult>>,
    /// The unfinished matches by index, each with its deadline.
    pub active: BTreeMap<usize, Option<u64>>,
}

#[derive(Serialize, Deserialize)]
pub enum SavedSession {
    First(Session),
}

#[derive(Serialize, Deserialize)]
pub enum SessionChange {
    Drew(Draw),
    /// The match with the next index.
    Started {
        id: Id,
        deadline: Option<u64>,
    },
    Deadline {
        index: usize,
        deadline: Option<u64>,
    },
    Refused {
        agent: usize,
        moved_at_random: bool,
    },
    Finished {
        index: usize,
        result: MatchResult,
    },
    Updated {
        at: u64,
    },
}

/// What an operation did to a match that a session was waiting for.
pub struct News {
    pub index: usize,
    pub refused: Option<Seat>,
    pub moved_at_random: bool,
    pub deadline: Option<u64>,
    pub result: Option<MatchResult>,
}

impl Session {
    pub fn change(&mut self, change: SessionChange, journal: &mut Journal<Self>) {
        journal.append(&change);
        self.replay(change);
    }

    pub fn update(&mut self, now_ms: u64, journal: &mut Journal<Self>) {
        if now_ms > self.updated_at {
            self.change(SessionChange::Updated { at: now_ms }, journal);
        }
    }

    pub fn hear(&mut self, news: News, now_ms: u64, journal: &mut Journal<Self>) {
        let News { index, refused, moved_at_random, deadline, result } = news;
        if refused.is_some() || result.is_some() {
            self.update(now_ms, journal);
        }
        if let Some(agent) = refused.map(|seat| self.schedule.agent_in(seat, index)) {
            self.change(SessionChange::Refused { agent, moved_at_random }, journal);
        }
        if let Some(result) = result {
            self.change(SessionChange::Finished { index, result }, journal);
        } else if self.active.get(&index) != Some(&deadline) {
            self.change(SessionChange::Deadline { index, deadline }, journal);
        }
    }

    /// The matches that may still start: none once the test has decided.
    pub fn unstarted(&self) -> usize {
        let decided = self.sprt.as_ref().is_some_and(|sprt| sprt.verdict().is_some());
        if decided { 0 } else { self.schedule.matches - self.ids.len() }
    }

    pub fn active_ids(&self) -> impl Iterator<Item = Id> {
        self.active.keys().map(|index| self.ids[*index])
    }

    pub fn overdue(&self, now_ms: u64) -> Vec<Id> {
        let overdue = self.active.iter().filter(|(_, deadline)| deadline.is_some_and(|at| at < now_ms));
        overdue.map(|(index, _)| self.ids[*index]).collect()
    }

    /// The finished matches in schedule order, each with its index. They may have been deleted since.
    pub fn finished(&self) -> impl Iterator<Item = (usize, Id, &MatchResult)> {
        let started = self.ids.iter().zip(&self.results).enumerate();
        started.filter_map(|(index, (id, result))| Some((index, *id, result.as_ref()?)))
    }

    pub fn finished_count(&self) -> usize {
        self.ids.len() - self.active.len()
    }

    fn extend_test(&mut self) {
        let Some(sprt) = &mut self.sprt else { return };
        while sprt.verdict().is_none()
            && let [Some(first), Some(second), ..] = &self.results[2 * sprt.pairs()..]
        {
            // The first agent has seat 0 and then seat 1.
            sprt.add(first.half_points(0) + second.half_points(1));
        }
    }
}

impl Entity for Session {
    type Saved = SavedSession;
    type Change = SessionChange;

    fn save(&self) -> SavedSession {
        SavedSession::First(self.clone())
    }

    fn restore(SavedSession::First(session): SavedSession) -> Result<Self, RestoreError> {
        // The schedule relies on this release having its game.
        Play::restore(&session.schedule.setup)?;
        Ok(session)
    }

    fn replay(&mut self, change: SessionChange) {
        match change {
            SessionChange::Drew(draw) => self.schedule.openings.add(draw),
            SessionChange::Started { id, deadline } => {
                self.active.insert(self.ids.len(), deadline);
                self.ids.push(id);
                self.results.push(None);
            }
            SessionChange::Deadline { index, deadline } => _ = self.active.insert(index, deadline),
            SessionChange::Refused { agent, moved_at_random } => {
                self.conduct[agent].illegal_actions += 1;
                self.conduct[agent].random_moves += u64::from(moved_at_random);
            }
            SessionChange::Finished { index, result } => {
                self.active.remove(&index);
                self.results[index] = Some(result);
                self.extend_test();
            }
            SessionChange::Updated { at } => self.updated_at = at,
        }
    }

    fn lifetime(&self, settings: &ShardSettings) -> Option<Duration> {
        Some(settings.match_ttl)
    }

    fn weight(&self) -> u64 {
        (1 + self.schedule.matches / RESULTS_PER_WEIGHT) as u64
    }
}
