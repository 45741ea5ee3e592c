//! A match: a game, who plays it, and how it is stored.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use simulate_common::api::matches::{Create, find_game};
use simulate_common::api::{ApiError, Id, ViewName};
use simulate_games::json::excerpt;
use simulate_games::{Event, Play, Seed, Setup, View};

use crate::entity::{Entity, Journal, RestoreError};
use crate::settings::ShardSettings;

#[derive(Clone)]
pub struct Match {
    pub play: Play,
    pub about: About,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct About {
    /// In seat order.
    pub agents: Option<Vec<String>>,
    /// Only a seed that the user chose.
    pub seed: Option<u64>,
    pub parent: Option<Id>,
    pub created_at: u64,
    pub updated_at: u64,
}

#[derive(Serialize, Deserialize)]
pub enum SavedMatch {
    First { about: About, setup: Setup, events: Vec<Event> },
}

#[derive(Serialize, Deserialize)]
pub enum MatchChange {
    Played { at: u64, events: Vec<Event> },
}

impl Match {
    pub fn new(request: Create, server_seed: impl FnOnce() -> Seed, now_ms: u64) -> Result<Self, ApiError> {
        let Create { game, config, seed, agents, .. } = request;
        let seed = seed.map(|seed| seed.0);
        let (config, named) = (config.unwrap_or_default(), agents.as_ref().map(Vec::len));
        let play = Play::new(find_game(&game)?, &config, named, seed.map_or_else(server_seed, Seed::from))?;
        let seats = play.game().num_players();
        if let Some(named) = named.filter(|named| *named != seats) {
            return Err(ApiError::invalid(format!(
                "agents needs one name for each of {seats} seats, but has {named}"
            )));
        }
        if let Some(bot) = agents.iter().flatten().find(|name| name.starts_with("bot:")) {
            return Err(ApiError::invalid(format!("agents: there is no bot '{}'", excerpt(bot))));
        }
        Ok(Self { play, about: About { agents, seed, parent: None, created_at: now_ms, updated_at: now_ms } })
    }

    pub fn fork(&self, id: Id, reshuffle_seed: Option<Seed>, now_ms: u64) -> Self {
        let mut copy = self.clone();
        copy.about = About { parent: Some(id), created_at: now_ms, updated_at: now_ms, ..copy.about };
        if let Some(seed) = reshuffle_seed.filter(|_| self.play.game_type().hidden_information) {
            copy.play.record(Event::Reshuffle(Box::new(seed)));
        }
        copy
    }

    pub fn view(&self, name: Option<ViewName>) -> Result<View, ApiError> {
        let seats = self.play.game().num_players();
        match name.unwrap_or_default().0 {
            View::Seat(seat) if seat >= seats => Err(ApiError::invalid(format!(
                "view: there is no seat {seat}; the seats are 0 to {}",
                seats - 1
            ))),
            view => Ok(view),
        }
    }

    pub fn current_agent(&self) -> Option<&str> {
        Some(&self.about.agents.as_ref()?[self.play.game().current_player()?])
    }

    /// Notes the events from `first_event` on, which the play has just gained.
    pub fn played(&mut self, first_event: usize, journal: &mut Journal<Self>, now_ms: u64) {
        let events = self.play.events()[first_event..].to_vec();
        if !events.is_empty() {
            journal.count_steps(self.play.game_type().name, self.play.moves_from(first_event).count() as u64);
            self.about.updated_at = self.about.updated_at.max(now_ms);
            journal.append(&MatchChange::Played { at: self.about.updated_at, events });
        }
    }
}

impl Entity for Match {
    type Saved = SavedMatch;
    type Change = MatchChange;

    fn save(&self) -> SavedMatch {
        let (setup, events) = (self.play.setup().clone(), self.play.events().to_vec());
        SavedMatch::First { about: self.about.clone(), setup, events }
    }

    fn restore(SavedMatch::First { about, setup, events }: SavedMatch) -> Result<Self, RestoreError> {
        let mut play = Play::restore(&setup)?;
        events.into_iter().for_each(|event| play.record(event));
        Ok(Self { play, about })
    }

    fn replay(&mut self, MatchChange::Played { at, events }: MatchChange) {
        self.about.updated_at = at;
        events.into_iter().for_each(|event| self.play.record(event));
    }

    fn lifetime(&self, settings: &ShardSettings) -> Option<Duration> {
        Some(settings.match_ttl)
    }
}
