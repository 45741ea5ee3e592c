//! The protocol as JSON Schema, for `/api/research/schema` and the OpenAPI document.
//!
//! Each schema is whole, with no references, so that any validator can take one alone.

use serde_json::{Value, json};
use simulate_games::fighter::{
    AGENTS, MAX_FIGHTERS, MAX_TURN_TICKS, MAX_TURNS, Move, Out, Outcome, Phase, Scenario, Skill, VERSION,
};

/// An object that has exactly these fields.
pub fn object(fields: Value) -> Value {
    let required: Vec<_> = fields.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
    json!({"type": "object", "required": required, "properties": fields, "additionalProperties": false})
}

/// The fields of both.
pub fn joined(mut fields: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut fields, more) {
        fields.extend(more);
    }
    fields
}

pub fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

pub fn one_of(words: &[&str]) -> Value {
    json!({"type": "string", "enum": words})
}

pub fn or_null(schema: Value) -> Value {
    json!({"anyOf": [schema, {"type": "null"}]})
}

pub fn between(least: i64, most: u32) -> Value {
    json!({"type": "integer", "minimum": least, "maximum": most})
}

pub fn by_agent(values: Value) -> Value {
    json!({"type": "object", "propertyNames": one_of(&AGENTS), "additionalProperties": values})
}

pub fn agents() -> Value {
    json!({"type": "array", "items": one_of(&AGENTS), "uniqueItems": true})
}

pub fn state_hash() -> Value {
    json!({"type": "string", "pattern": "^[0-9a-f]{64}$"})
}

pub fn action() -> Value {
    object(json!({"move": one_of(&Move::NAMES), "skill": one_of(&Skill::NAMES)}))
}

pub fn settings_fields() -> Value {
    json!({
        "scenario": one_of(&Scenario::NAMES),
        "seed": between(0, u32::MAX),
        "botSeed": between(0, u32::MAX),
        "maxTurns": between(1, MAX_TURNS),
        "turnTicks": between(1, MAX_TURN_TICKS),
        "singleAgent": {"type": "boolean"},
    })
}

pub fn observation() -> Value {
    let integer = json!({"type": "integer"});
    let fighter = object(json!({
        "id": one_of(&AGENTS),
        "x": integer, "y": integer, "vx": integer, "vy": integer,
        "hp": between(0, 100),
        "phase": one_of(&Phase::NAMES),
        "timer": between(0, 36),
        "out": or_null(one_of(&Out::NAMES)),
        "lastAction": or_null(action()),
    }));
    object(json!({
        "scenario": one_of(&Scenario::NAMES),
        "turn": between(0, MAX_TURNS),
        "tick": between(0, MAX_TURNS * MAX_TURN_TICKS),
        "maxTurns": between(1, MAX_TURNS),
        "turnTicks": between(1, MAX_TURN_TICKS),
        "radius": between(1000, 6000),
        "self": fighter,
        "others": {"type": "array", "items": fighter, "minItems": 1, "maxItems": MAX_FIGHTERS - 1},
    }))
}

/// It has room for what a create or a batch adds.
pub fn transition() -> Value {
    let flags = by_agent(json!({"type": "boolean"}));
    let info =
        json!({"stateHash": state_hash(), "winners": agents(), "outcome": or_null(one_of(&Outcome::NAMES))});
    let mut transition = object(json!({
        "agents": agents(),
        "observations": by_agent(observation()),
        "rewards": by_agent(between(-1, 1)),
        "terminations": flags,
        "truncations": flags,
        "infos": by_agent(object(info)),
    }));
    transition["properties"]["id"] = json!({"type": "string", "description": "In a create or a batch."});
    transition["properties"]["possibleAgents"] = joined(agents(), json!({"description": "In a create."}));
    transition
}

pub fn replay() -> Value {
    let turn = object(json!({"actions": by_agent(action()), "stateHash": state_hash()}));
    let turns = json!({"type": "array", "items": turn, "maxItems": MAX_TURNS});
    object(joined(settings_fields(), json!({"version": {"const": VERSION}, "turns": turns})))
}

/// The reply of the schema operation.
pub fn protocol() -> Value {
    let scenarios = Scenario::ALL.map(|scenario| {
        let mode = if scenario.is_duel() { "duel" } else { "ffa" };
        json!({"id": scenario.name(), "mode": mode, "spawns": scenario.spawns()})
    });
    let dated = |schema| joined(schema, json!({"$schema": "https://json-schema.org/draft/2020-12/schema"}));
    let schemas = json!({
        "Action": dated(action()),
        "Observation": dated(observation()),
        "Transition": dated(transition()),
        "Replay": dated(replay()),
    });
    json!({"version": VERSION, "scenarios": scenarios, "schemas": schemas})
}
