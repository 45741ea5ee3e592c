//! An episode as the API's JSON. What writes *fields* leaves out their object's braces.

use super::{AGENTS, Episode, Fighter, Settings, StateHash};
use crate::json::Json;

/// Writes an object that has a value for each of `seats`, under its agent's name.
pub(super) fn by_agent(
    out: &mut Vec<u8>,
    seats: impl IntoIterator<Item = usize>,
    mut write: impl FnMut(&mut Vec<u8>, usize) -> &mut Vec<u8>,
) {
    out.raw("{");
    for (place, seat) in seats.into_iter().enumerate() {
        write(out.raw(if place == 0 { "" } else { "," }).word(AGENTS[seat]).raw(":"), seat);
    }
    out.raw("}");
}

pub(super) fn write_agents(out: &mut Vec<u8>, seats: impl IntoIterator<Item = usize>) -> &mut Vec<u8> {
    out.array(seats, |out, seat| {
        out.word(AGENTS[seat]);
    })
}

pub(super) fn word_or_null<'a>(out: &'a mut Vec<u8>, word: Option<&str>) -> &'a mut Vec<u8> {
    match word {
        Some(word) => out.word(word),
        None => out.raw("null"),
    }
}

impl Settings {
    pub fn write_fields(&self, out: &mut Vec<u8>) {
        out.raw(r#""scenario":"#).word(self.scenario.name());
        out.raw(r#","seed":"#).int(self.seed).raw(r#","botSeed":"#).int(self.bot_seed);
        out.raw(r#","maxTurns":"#).int(self.max_turns).raw(r#","turnTicks":"#).int(self.turn_ticks);
        out.raw(r#","singleAgent":"#).bool(self.single_agent);
    }
}

impl Episode {
    pub fn write_observation<'a>(&self, out: &'a mut Vec<u8>, seat: usize) -> &'a mut Vec<u8> {
        let (settings, fighters) = (&self.settings, &self.ring.fighters);
        out.raw(r#"{"scenario":"#).word(settings.scenario.name());
        out.raw(r#","turn":"#).int(self.turn).raw(r#","tick":"#).int(self.ring.tick);
        out.raw(r#","maxTurns":"#).int(settings.max_turns).raw(r#","turnTicks":"#).int(settings.turn_ticks);
        out.raw(r#","radius":"#).int(self.ring.radius());
        write_fighter(out.raw(r#","self":"#), seat, &fighters[seat]);
        let others = (0..fighters.len()).filter(|other| *other != seat);
        out.raw(r#","others":"#)
            .array(others, |out, other| write_fighter(out, other, &fighters[other]))
            .raw("}")
    }

    /// The fields of the transition at turn zero.
    pub fn write_start(&self, out: &mut Vec<u8>) {
        self.write_transition(out, 0..self.settings.agent_count(), &self.hash());
    }

    /// The fields of a transition to this state, whose hash is `hash`, for the seats that `acted`.
    pub fn write_transition(
        &self,
        out: &mut Vec<u8>,
        acted: impl Iterator<Item = usize> + Clone,
        hash: &StateHash,
    ) {
        out.reserve(128 + acted.clone().count() * (288 + 176 * self.ring.fighters.len()));
        write_agents(out.raw(r#""agents":"#), self.agents());
        by_agent(out.raw(r#","observations":"#), acted.clone(), |out, seat| {
            self.write_observation(out, seat)
        });
        by_agent(out.raw(r#","rewards":"#), acted.clone(), |out, seat| out.int(self.standing(seat).reward));
        by_agent(out.raw(r#","terminations":"#), acted.clone(), |out, seat| {
            out.bool(self.standing(seat).terminated)
        });
        by_agent(out.raw(r#","truncations":"#), acted.clone(), |out, seat| {
            out.bool(self.standing(seat).truncated)
        });
        by_agent(out.raw(r#","infos":"#), acted, |out, seat| {
            hash.write(out.raw(r#"{"stateHash":"#));
            write_agents(out.raw(r#","winners":"#), self.winners());
            self.write_outcome(out.raw(r#","outcome":"#), seat).raw("}")
        });
    }

    /// The fields of the match's result so far. They cover the house bot too.
    pub fn write_result(&self, out: &mut Vec<u8>) {
        self.settings.write_fields(out);
        out.raw(r#","finished":"#).bool(self.is_over()).raw(r#","turns":"#).int(self.turn);
        write_agents(out.raw(r#","winners":"#), self.winners());
        by_agent(out.raw(r#","outcomes":"#), 0..self.ring.fighters.len(), |out, seat| {
            self.write_outcome(out, seat)
        });
        self.hash().write(out.raw(r#","stateHash":"#));
    }

    fn write_outcome<'a>(&self, out: &'a mut Vec<u8>, seat: usize) -> &'a mut Vec<u8> {
        word_or_null(out, self.standing(seat).outcome.map(|outcome| outcome.name()))
    }
}

fn write_fighter(out: &mut Vec<u8>, seat: usize, fighter: &Fighter) {
    out.raw(r#"{"id":"#).word(AGENTS[seat]);
    out.raw(r#","x":"#).int(fighter.position.x).raw(r#","y":"#).int(fighter.position.y);
    out.raw(r#","vx":"#).int(fighter.velocity.x).raw(r#","vy":"#).int(fighter.velocity.y);
    out.raw(r#","hp":"#).int(fighter.hp);
    out.raw(r#","phase":"#).word(fighter.phase.name()).raw(r#","timer":"#).int(fighter.timer);
    word_or_null(out.raw(r#","out":"#), fighter.out.map(|out| out.name()));
    match fighter.last_action {
        Some(action) => action.write(out.raw(r#","lastAction":"#)),
        None => _ = out.raw(r#","lastAction":null"#),
    }
    out.raw("}");
}
