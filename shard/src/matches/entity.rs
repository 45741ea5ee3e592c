//! A match: a game, who plays it, and how it is stored.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use simulate_common::api::matches::{Create, find_game};
use simulate_common::api::{ApiError, Code, Id, ViewName};
use simulate_games::config::Config;
use simulate_games::prefetch::Span;
use simulate_games::{Event, Play, Seed, Setup, View};

use super::referee::{Penalties, Referee};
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
    /// When the current turn began.
    pub updated_at: u64,
    /// In place of the game's own seed.
    pub bot_seed: Option<Box<Seed>>,
    pub membership: Option<Box<Membership>>,
    pub referee: Option<Box<Referee>>,
}

/// A match's place in a session, whose lock it shares.
#[derive(Clone, Serialize, Deserialize)]
pub struct Membership {
    pub session: Id,
    pub index: usize,
}

#[derive(Serialize, Deserialize)]
pub enum SavedMatch {
    First { about: About, setup: Setup, events: Vec<Event> },
}

#[derive(Serialize, Deserialize)]
pub enum MatchChange {
    Played {
        at: u64,
        events: Vec<Event>,
    },
    /// An illegal action that `on_illegal` counts.
    Refused,
}

impl About {
    pub fn new(agents: Option<Vec<String>>, penalties: Penalties, now_ms: u64) -> Self {
        let (created_at, updated_at, referee) = (now_ms, now_ms, penalties.referee());
        Self {
            agents,
            seed: None,
            parent: None,
            created_at,
            updated_at,
            bot_seed: None,
            membership: None,
            referee,
        }
    }
}

/// Starts a game that has a seat for each of the `agents`, if they are named.
pub fn start_game(game: &str, config: &Config, agents: Option<usize>, seed: Seed) -> Result<Play, ApiError> {
    let play = Play::new(find_game(game)?, config, agents, seed)?;
    let seats = play.game().num_players();
    match agents.filter(|named| *named != seats) {
        Some(named) => Err(ApiError::invalid(format!(
            "agents needs one name for each of {seats} seats, but has {named}"
        ))),
        None => Ok(play),
    }
}

/// The view that was asked for, unless it names no seat, or is not `current` where cards are hidden.
pub fn check_view(name: Option<ViewName>, seats: usize, hides_cards: bool) -> Result<View, ApiError> {
    match name.unwrap_or_default().0 {
        View::Current => Ok(View::Current),
        View::Seat(seat) if seat >= seats => {
            Err(ApiError::invalid(format!("view: there is no seat {seat}; the seats are 0 to {}", seats - 1)))
        }
        _ if hides_cards => Err(Code::HiddenInformation.because(
            "a running poker match of a session shows only the seat to act: use the view 'current'",
        )),
        view => Ok(view),
    }
}

impl Match {
    pub fn new(request: Create, server_seed: impl FnOnce() -> Seed, now_ms: u64) -> Result<Self, ApiError> {
        let Create { game, config, seed, agents, on_illegal, move_timeout_ms, .. } = request;
        let (seed, named) = (seed.map(|seed| seed.0), agents.as_ref().map(Vec::len));
        let play =
            start_game(&game, &config.unwrap_or_default(), named, seed.map_or_else(server_seed, Seed::from))?;
        let about = About::new(agents, Penalties::new(on_illegal, move_timeout_ms), now_ms);
        Ok(Self { play, about: About { seed, ..about } })
    }

    /// A copy is for search, so it has no penalties, no session, and not a session's bot randomness.
    pub fn fork(&self, id: Id, reshuffle_seed: Option<Seed>, now_ms: u64) -> Self {
        let about = About::new(self.about.agents.clone(), Penalties::default(), now_ms);
        let bot_seed = self.about.bot_seed.clone().filter(|_| self.about.membership.is_none());
        let about = About { seed: self.about.seed, bot_seed, parent: Some(id), ..about };
        let mut copy = Self { play: self.play.clone(), about };
        if let Some(seed) = reshuffle_seed.filter(|_| self.play.game_type().hidden_information) {
            copy.play.record(Event::Reshuffle(Box::new(seed)));
        }
        copy
    }

    /// Its place in a session that is still waiting for its result.
    pub fn awaited_by(&self) -> Option<&Membership> {
        self.about.membership.as_deref().filter(|_| self.play.game().current_player().is_some())
    }

    /// Whether it is a running poker match of a session.
    pub fn hides_cards(&self) -> bool {
        self.awaited_by().is_some() && self.play.game_type().hidden_information
    }

    /// The view that was asked for, if fair play allows it.
    pub fn view(&self, name: Option<ViewName>) -> Result<View, ApiError> {
        check_view(name, self.play.game().num_players(), self.hides_cards())
    }

    /// Refuses, where [cards are hidden](Self::hides_cards), what would give them away. `done` is such as "exported".
    pub fn check_open(&self, done: &str) -> Result<(), ApiError> {
        if self.hides_cards() {
            let message = format!(
                "a running poker match of a session cannot be {done}: that would give its cards away"
            );
            return Err(Code::HiddenInformation.because(message));
        }
        Ok(())
    }

    pub fn current_agent(&self) -> Option<&str> {
        Some(&self.about.agents.as_ref()?[self.play.game().current_player()?])
    }

    /// Notes the events from `first_event` on, which the play has just gained.
    pub fn played(&mut self, first_event: usize, journal: &mut Journal<Self>, now_ms: u64) {
        let events = self.play.events()[first_event..].to_vec();
        if !events.is_empty() {
            journal.count_steps(self.play.game_type().name, self.play.moves_from(first_event).count() as u64);
            self.begin_turn(self.about.updated_at.max(now_ms));
            journal.append(&MatchChange::Played { at: self.about.updated_at, events });
        }
    }

    fn begin_turn(&mut self, at: u64) {
        self.about.updated_at = at;
        if let Some(referee) = &mut self.about.referee {
            referee.refusals = 0;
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

    fn replay(&mut self, change: MatchChange) {
        match change {
            MatchChange::Played { at, events } => {
                self.begin_turn(at);
                events.into_iter().for_each(|event| self.play.record(event));
            }
            MatchChange::Refused => self.about.referee.iter_mut().for_each(|referee| referee.refusals += 1),
        }
    }

    /// A match that a session waits for lives as long as that session.
    fn lifetime(&self, settings: &ShardSettings) -> Option<Duration> {
        self.awaited_by().is_none().then_some(settings.match_ttl)
    }

    fn busiest(&self) -> Span {
        Span::of(self.play.game())
    }
}
