//! One environment: an episode that can be started again, and its record.

use serde::{Deserialize, Serialize};
use simulate_games::fighter::{AGENTS, Actions, Episode, Record, Settings, Turn};
use simulate_games::json::Json;

use super::{Advance, Create, Reset, Step};
use crate::api::{ApiError, Code, Id};

/// It is stored, so its fields keep their order. Each reply is an object's fields, without its braces.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Environment {
    created: Create,
    episode: Episode,
    /// Empty unless it records.
    turns: Vec<Turn>,
}

/// An [`Advance`] that has been checked, and cannot fail. It is stored.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Change {
    Turn(Actions),
    Start(Settings),
}

impl Environment {
    /// Writes `possibleAgents` and the first transition.
    pub fn new(created: Create, out: &mut Vec<u8>) -> Self {
        let episode = Episode::new(created.settings);
        out.raw(r#""possibleAgents":"#).array(episode.agents(), |out, seat| {
            out.word(AGENTS[seat]);
        });
        episode.write_start(out.raw(","));
        Self { created, episode, turns: Vec::new() }
    }

    pub fn episode(&self) -> &Episode {
        &self.episode
    }

    pub fn check(&self, advance: &Advance) -> Result<Change, ApiError> {
        match advance {
            Advance::Step(step) => self.check_step(step).map(Change::Turn),
            Advance::Reset(reset) => self.check_reset(reset).map(Change::Start),
        }
    }

    fn check_step(&self, step: &Step) -> Result<Actions, ApiError> {
        let turn = self.episode.turn;
        if let Some(expected) = step.expect_turn.filter(|expected| *expected != turn) {
            let message = format!("expectTurn: the environment is at turn {turn}, not {expected}");
            return Err(Code::PlyMismatch.because(message));
        }
        if self.episode.is_over() {
            return Err(Code::GameOver.because("the episode has ended: reset before another step"));
        }
        let actions = step.actions.clone()?;
        let Some(seat) = self.episode.misfit(&actions) else { return Ok(actions) };
        let fault = if actions[seat].is_some() { "this agent does not act" } else { "missing" };
        let agents = self.episode.agents().map(|seat| AGENTS[seat]).collect::<Vec<_>>().join(", ");
        Err(ApiError::invalid(format!(
            "actions.{}: {fault}: give an action for each of {agents}",
            AGENTS[seat]
        )))
    }

    fn check_reset(&self, reset: &Reset) -> Result<Settings, ApiError> {
        let created = self.created.settings;
        let scenario = reset.scenario.unwrap_or(created.scenario);
        let (spawns, fixed) = (scenario.spawns(), created.scenario.spawns());
        if spawns != fixed {
            return Err(ApiError::invalid(format!(
                "scenario: {} has {spawns} spawns and this environment has {fixed}: create another for it",
                scenario.name()
            )));
        }
        let seed = reset.seed.unwrap_or(created.seed);
        let usual = if self.created.keeps_bot_seed { created.bot_seed } else { Settings::bot_seed_for(seed) };
        Ok(Settings { scenario, seed, bot_seed: reset.bot_seed.unwrap_or(usual), ..created })
    }

    /// Writes the transition.
    pub fn apply(&mut self, change: Change, out: &mut Vec<u8>) {
        match self.repeat(change) {
            Some(turn) => self.episode.write_transition(out, turn.seats(), &turn.hash),
            None => self.episode.write_start(out),
        }
    }

    /// Applies a change in silence, and returns the turn if it was one.
    pub fn repeat(&mut self, change: Change) -> Option<Turn> {
        match change {
            Change::Start(settings) => {
                (self.episode, self.turns) = (Episode::new(settings), Vec::new());
                None
            }
            Change::Turn(actions) => {
                self.episode.step(&actions);
                let turn = Turn { actions, hash: self.episode.hash() };
                self.turns.extend(self.created.record.then_some(turn));
                Some(turn)
            }
        }
    }

    /// The current episode as a match, which only an environment that records has.
    pub fn record(&self) -> Result<Record, ApiError> {
        let record = self
            .created
            .record
            .then(|| Record { settings: self.episode.settings, turns: self.turns.clone() });
        record.ok_or_else(|| {
            Code::NotFound.because("this environment was created with record: false, so it keeps no match")
        })
    }

    pub fn write_replay(&self, out: &mut Vec<u8>) -> Result<(), ApiError> {
        let record = self.record().map_err(|error| Code::Conflict.because(error.message))?;
        record.write_replay(out);
        Ok(())
    }
}

/// Records are stored, and sent between processes, in postcard.
pub fn decode_record(bytes: &[u8]) -> Result<Record, ApiError> {
    postcard::from_bytes(bytes)
        .map_err(|_| Code::Internal.because("this release cannot read the match's record"))
}

/// Writes the fields of a match's I/O. The match was recorded from real play.
pub fn write_match_io(id: Id, record: &Record, out: &mut Vec<u8>) {
    let mut episode = Episode::new(record.settings);
    record.turns.iter().for_each(|turn| episode.step(&turn.actions));
    id.write(out.raw(r#""id":"#));
    episode.write_result(out.raw(r#","result":{"#));
    let turns = record.turns.iter().enumerate();
    let decisions = turns.flat_map(|(number, turn)| turn.decisions().map(move |made| (number, made)));
    out.raw(r#"},"decisions":"#).array(decisions, |out, (turn, (seat, action))| {
        action.write(
            out.raw(r#"{"turn":"#).int(turn).raw(r#","agent":"#).word(AGENTS[seat]).raw(r#","action":"#),
        );
        out.raw("}");
    });
    out.raw(r#","calls":[],"accounting":{"calls":0,"decisions":"#).int(record.decision_count()).raw("}");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Fields;

    /// The manual's example, put into postcard from that format's specification.
    #[test]
    fn the_stored_form_never_changes() {
        let create = Create::read(Fields::from_body(br#"{"seed": 987, "botSeed": 2}"#).unwrap()).unwrap();
        let mut environment = Environment::new(create, &mut Vec::new());
        let change = [0, 1, 5, 1, 6, 0, 0, 0, 0, 0, 0];
        let turn = environment.repeat(postcard::from_bytes(&change).unwrap()).unwrap();

        let settings = [0, 0xdb, 7, 2, 0xf0, 1, 45, 0];
        let striker = [0, 0xf3, 7, 0, 0, 0xc8, 1, 3, 56, 0, 1, 5];
        let stunned = [0, 0x88, 11, 0, 24, 0xa8, 1, 4, 56, 0, 1, 6];
        let hash: [u8; 32] = postcard::to_stdvec(&turn.hash).unwrap().try_into().unwrap();
        let turns = [&[1], &change[1..], &hash].concat();
        let stored = [&settings[..], &[1, 1], &settings, &[1, 0, 90, 2], &striker, &stunned, &turns].concat();
        assert_eq!(postcard::to_stdvec(&environment).unwrap(), stored);
        assert_eq!(decode_record(&[&settings[..], &turns].concat()), environment.record());
    }
}
