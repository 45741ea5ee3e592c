//! A game together with all that is needed to play it again, which is how it is stored.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::{Config, ConfigError};
use crate::game::{Action, Forfeit, Game, GameType, Seat, View};
use crate::json::Json;
use crate::prefetch::{prefetch, prefetch_end};
use crate::rng::Seed;

/// How a game began. This is a stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub game: String,
    pub version: u32,
    /// The options as JSON text.
    pub config: String,
    pub agents: Option<usize>,
    pub seed: Seed,
}

/// Something that changed a game. This is a stored format: add variants at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    Move(Action),
    Reshuffle(Box<Seed>),
    Resample(Seat, Box<Seed>),
    /// By the seat that was to act.
    Forfeit(Seat, Forfeit),
}

#[derive(Debug, thiserror::Error)]
pub enum RestoreError {
    #[error("it was stored with version {1} of the game '{0}', which this release does not have")]
    UnknownRules(String, u32),
    #[error("its options cannot be read: {0}")]
    Config(String),
}

pub struct Play {
    game_type: &'static GameType,
    setup: Arc<Setup>,
    echo: Arc<str>,
    game: Box<dyn Game>,
    events: Vec<Event>,
    ply: u64,
    line: u64,
}

/// One step of a hash that never changes, since bots' choices follow from it.
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value.wrapping_add(1)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Clone for Play {
    fn clone(&self) -> Self {
        let (setup, echo, events) = (self.setup.clone(), self.echo.clone(), self.events.clone());
        Self { setup, echo, game: self.game.boxed_clone(), events, ..*self }
    }
}

impl Play {
    pub fn new(
        game_type: &'static GameType,
        config: &Config,
        agents: Option<usize>,
        seed: Seed,
    ) -> Result<Self, ConfigError> {
        let game = (game_type.start)(config, agents, &seed)?;
        let json = |with_secrets: bool| {
            let kept = game_type.config.iter().filter(|option| with_secrets || !option.secret);
            let given = kept.filter_map(|option| config.get_key_value(option.name));
            let given = given.filter(|(_, value)| !value.is_null());
            serde_json::Value::from_iter(given.map(|(name, value)| (name.clone(), value.clone()))).to_string()
        };
        let setup = Setup {
            game: game_type.name.to_owned(),
            version: game_type.version,
            config: json(true),
            agents,
            seed,
        };
        Ok(Self {
            game_type,
            setup: Arc::new(setup),
            echo: json(false).into(),
            game,
            events: Vec::new(),
            ply: 0,
            line: 0,
        })
    }

    /// The game before its first event.
    pub fn restore(setup: &Setup) -> Result<Self, RestoreError> {
        let game_type = crate::find(&setup.game)
            .filter(|game_type| game_type.version == setup.version)
            .ok_or_else(|| RestoreError::UnknownRules(setup.game.clone(), setup.version))?;
        let config = serde_json::from_str(&setup.config).map_err(|e| RestoreError::Config(e.to_string()))?;
        Self::new(game_type, &config, setup.agents, setup.seed).map_err(|e| RestoreError::Config(e.0))
    }

    /// This game as it was before its first event.
    pub fn beginning(&self) -> Self {
        Self::restore(&self.setup).expect("this setup has started a game before")
    }

    /// Starts to load what a move and its reply will read, beside the game.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(&*self.echo);
        prefetch_end(&self.events);
    }

    pub fn game_type(&self) -> &'static GameType {
        self.game_type
    }

    pub fn game(&self) -> &dyn Game {
        &*self.game
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The options that were given, as JSON, without those that would show hidden cards.
    pub fn config_echo(&self) -> &str {
        &self.echo
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn ply(&self) -> u64 {
        self.ply
    }

    /// A hash of the moves so far.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Plays an action that was checked in, or drawn for, this very position.
    pub fn apply(&mut self, action: Action) {
        self.record(Event::Move(action));
    }

    pub fn record(&mut self, event: Event) {
        match &event {
            Event::Move(action) => {
                self.game.apply(*action);
                self.ply += 1;
                self.line = mix(self.line, action.0);
            }
            Event::Forfeit(_, why) => self.ply += u64::from(self.game.forfeit(*why)),
            Event::Reshuffle(seed) => self.game.reshuffle(seed),
            Event::Resample(seat, seed) => self.game.resample(*seat, seed),
        }
        self.events.push(event);
    }

    /// The moves among the events from `first_event` on.
    pub fn moves_from(&self, first_event: usize) -> impl Iterator<Item = Action> {
        self.events[first_event..].iter().filter_map(|event| match event {
            Event::Move(action) => Some(*action),
            _ => None,
        })
    }

    /// Each resampling, after its place among the events. Whatever replays the game must keep back the cards that a
    /// later one replaces: they may be those of a match that is still being played.
    pub fn resamplings(&self) -> impl Iterator<Item = (usize, Seat, &Seed)> {
        self.events.iter().enumerate().filter_map(|(place, event)| match event {
            Event::Resample(seat, seed) => Some((place, *seat, &**seed)),
            _ => None,
        })
    }

    /// Writes an action as a JSON string.
    pub fn write_action(&self, action: Action, out: &mut Vec<u8>) {
        out.push(b'"');
        self.game.write_action(action, out);
        out.push(b'"');
    }

    /// Writes `result`: an object, or `null` while the game is on.
    pub fn write_result(&self, out: &mut Vec<u8>) {
        let Some(outcome) = self.game.outcome() else {
            out.raw("null");
            return;
        };
        out.raw(r#"{"winner":"#).int_or_null(outcome.winner).raw(r#","reason":"#).word(outcome.reason);
        self.game.write_result_fields(out);
        out.raw("}");
    }

    pub fn write_history(&self, view: View, out: &mut Vec<u8>) {
        if self.game.write_history(view, out) {
            return;
        }
        let mut replay = self.beginning().game;
        out.array(self.moves_from(0).enumerate(), |out, (ply, action)| {
            out.raw(r#"{"ply":"#).int(ply).raw(r#","player":"#).int_or_null(replay.current_player());
            self.write_action(action, out.raw(r#","action":"#));
            out.raw("}");
            replay.apply(action);
        });
    }
}
