//! The research API. Its schemas are those that `/api/research/schema` serves, so they are written as JSON.

use serde_json::{Value, json};
use simulate_common::api::research::MAX_MATCHES;
use simulate_common::api::research::schemas::{
    self, agents, between, by_agent, joined, list, object, one_of, or_null, settings_fields, state_hash,
};
use simulate_games::fighter::{AGENTS, Move, Outcome, Skill};

const TAG: &str = "research";
const ENVIRONMENT: &str = "/api/research/envs/{id}";

/// A status and its causes.
type Refusal = (u16, &'static str);

const INVALID: Refusal = (400, "A field is malformed, missing or unknown. The message names it.");
const ABSENT: Refusal = (404, "Nothing that the caller may see has this id.");
const OUT_OF_TURN: Refusal = (409, "The episode has ended, or `expectTurn` is not its turn.");
const OF_ANY_CALL: &[Refusal] = &[
    (408, "The body arrived too slowly."),
    (413, "The body is over the limit: by default 64 KiB, or 8 MiB for a replay."),
    (429, "Too many requests a second or, for a create, too many environments of this owner."),
    (500, "A fault in the server."),
    (503, "The server is busy or, for a create, full. Nothing was applied."),
    (504, "The request was applied wholly or not at all."),
];

#[derive(PartialEq)]
enum Key {
    Needed,
    /// For a match that is not published.
    Sometimes,
    Unused,
}

struct Route(Value);

impl Route {
    fn new(id: &str, summary: &str, key: Key) -> Self {
        let security = match key {
            Key::Needed => json!([{"researchKey": []}]),
            Key::Sometimes => json!([{"researchKey": []}, {}]),
            Key::Unused => json!([]),
        };
        let route = Self(json!({"tags": [TAG], "operationId": id, "summary": summary, "security": security}));
        let no_key = if key == Key::Unused { &[][..] } else { &[(401, "The key is missing or unknown.")] };
        route.refuses(OF_ANY_CALL).refuses(no_key)
    }

    fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.0[field] = value.into();
        self
    }

    fn by_id(self) -> Self {
        let id = json!({"name": "id", "in": "path", "required": true, "schema": {"type": "string"},
                        "description": "An environment's id, which is also its recorded match's."});
        self.with("parameters", [id]).refuses(&[ABSENT])
    }

    fn takes(self, schema: Value, example: Value) -> Self {
        let body = json!({"content": {"application/json": {"schema": schema, "example": example}}});
        self.with("requestBody", body).refuses(&[INVALID])
    }

    fn gives(self, status: u16, description: &str, schema: Value) -> Self {
        self.gives_content(status, description, json!({"application/json": {"schema": schema}}))
    }

    fn gives_content(mut self, status: u16, description: &str, content: Value) -> Self {
        self.0["responses"][status.to_string()] = json!({"description": description, "content": content});
        self
    }

    fn refuses(self, refusals: &[Refusal]) -> Self {
        refusals.iter().fold(self, |route, (status, cause)| route.gives(*status, cause, named("Error")))
    }
}

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/Research{name}")})
}

/// An object of which only `required` must be given.
fn request(fields: Value, required: &[&str]) -> Value {
    joined(object(fields), json!({"required": required}))
}

fn components() -> [(&'static str, Value); 9] {
    let (text, flag, count) = (json!({"type": "string"}), json!({"type": "boolean"}), between(0, u32::MAX));
    let (settings, outcomes) = (settings_fields(), by_agent(or_null(one_of(&Outcome::NAMES))));
    let reset =
        json!({"scenario": settings["scenario"], "seed": settings["seed"], "botSeed": settings["botSeed"]});
    let result = json!({"finished": flag, "turns": count, "winners": agents(), "outcomes": outcomes, "stateHash": state_hash()});
    let result = joined(settings, result);
    let matches = list(object(joined(result.clone(), json!({"id": text}))));
    let suite = json!({
        "id": text,
        "manifest": object(json!({"name": text, "version": count, "matches": matches})),
        "createdAt": {"type": "string", "format": "date-time"},
        "status": one_of(&["verified", "mismatch"]),
    });
    [
        ("Error", object(json!({"error": text}))),
        ("Action", schemas::action()),
        ("Transition", schemas::transition()),
        ("Replay", schemas::replay()),
        ("ReplayReply", object(json!({"replay": named("Replay"), "stateHash": state_hash()}))),
        ("Reset", request(reset, &[])),
        ("Result", object(result)),
        ("Suite", object(suite)),
        ("Frame", frame()),
    ]
}

fn frame() -> Value {
    let integer = json!({"type": "integer"});
    let fighter = json!({
        "x": integer, "y": integer, "hp": integer,
        "pose": {"type": "string", "description": "A phase, `guard`, `ko` or `ring_out`."},
        "target": or_null(integer.clone()),
        "move": or_null(one_of(&Move::NAMES)),
        "skill": or_null(one_of(&Skill::NAMES)),
    });
    object(json!({"turn": integer, "tick": integer, "radius": integer, "fighters": list(object(fighter))}))
}

fn environment_routes() -> [(&'static str, String, Route); 6] {
    let create = request(joined(settings_fields(), json!({"record": {"type": "boolean"}})), &[]);
    let step = json!({"actions": by_agent(named("Action")), "expectTurn": between(0, u32::MAX)});
    let actions =
        json!({"p0": {"move": "toward", "skill": "strike"}, "p1": {"move": "hold", "skill": "guard"}});
    let id = json!({"type": "string"});
    let entry = json!({"oneOf": [
        request(joined(step.clone(), json!({"id": id})), &["id", "actions"]),
        object(json!({"id": id, "reset": named("Reset")})),
    ]});
    let create = Route::new("create_environment", "Create an environment", Key::Needed)
        .takes(create, json!({"scenario": "duel-01", "seed": 7}))
        .gives(201, "Its `id`, `possibleAgents` and the transition at turn zero.", named("Transition"));
    let reset = Route::new("reset_environment", "Start a new episode", Key::Needed)
        .with("description", "Missing fields take the values that the environment was created with.")
        .by_id()
        .takes(named("Reset"), json!({"seed": 8}))
        .gives(200, "The transition at turn zero.", named("Transition"));
    let step = Route::new("step_environment", "Play a turn", Key::Needed)
        .with("description", "Give an action for each of `agents`. Only `expectTurn` makes a retry safe.")
        .by_id()
        .takes(request(step, &["actions"]), json!({"actions": actions}))
        .gives(200, "The transition, for the agents that acted.", named("Transition"))
        .refuses(&[OUT_OF_TURN]);
    let batch = Route::new("step_environments", "Step or reset many environments", Key::Needed)
        .with("description", "Up to 32 different environments by default. All advance, or none does.")
        .takes(object(json!({"steps": list(entry)})), json!({"steps": [{"id": "e_...", "actions": actions}]}))
        .gives(200, "A transition for each, in order.", object(json!({"results": list(named("Transition"))})))
        .refuses(&[ABSENT, OUT_OF_TURN]);
    let replay = Route::new("get_environment_replay", "Read the current episode's replay", Key::Needed)
        .by_id()
        .gives(200, "What `simulate verify` checks.", named("ReplayReply"))
        .refuses(&[(409, "The environment does not record.")]);
    let close = Route::new("close_environment", "Close an environment", Key::Needed).by_id().gives(
        200,
        "It is gone.",
        object(json!({"ok": {"const": true}})),
    );
    [
        ("post", "/api/research/envs".into(), create),
        ("post", format!("{ENVIRONMENT}/reset"), reset),
        ("post", format!("{ENVIRONMENT}/step"), step),
        ("post", "/api/research/batch".into(), batch),
        ("get", format!("{ENVIRONMENT}/replay"), replay),
        ("delete", ENVIRONMENT.into(), close),
    ]
}

fn match_routes() -> [(&'static str, String, Route); 4] {
    let (text, count) = (json!({"type": "string"}), between(0, u32::MAX));
    let io = object(json!({
        "id": text,
        "result": named("Result"),
        "decisions": list(object(json!({"turn": count, "agent": one_of(&AGENTS), "action": named("Action")}))),
        "calls": {"type": "array", "maxItems": 0},
        "accounting": object(json!({"calls": count, "decisions": count})),
    }));
    let query = [
        json!({"name": "ids", "in": "query", "required": true, "schema": text,
               "description": format!("Up to {MAX_MATCHES} matches, separated by commas.")}),
        json!({"name": "format", "in": "query", "schema": one_of(&["jsonl", "parquet"])}),
    ];
    let difference = or_null(object(json!({"turn": count, "reason": text})));
    let frames =
        object(json!({"frames": list(named("Frame")), "result": named("Result"), "difference": difference}));
    let io = Route::new("get_match_io", "Read a match's result and decisions", Key::Sometimes).by_id().gives(
        200,
        "There are never provider calls.",
        io,
    );
    let replay = Route::new("get_match_replay", "Read a match's replay", Key::Sometimes).by_id().gives(
        200,
        "What `simulate verify` checks.",
        named("ReplayReply"),
    );
    let files = json!({"application/x-ndjson": {}, "application/vnd.apache.parquet": {}});
    let export = Route::new("export_matches", "Export matches", Key::Sometimes)
        .with("parameters", query)
        .gives_content(200, "A row for each agent and turn.", files)
        .refuses(&[INVALID, ABSENT]);
    let frames = Route::new("get_replay_frames", "Play a replay tick by tick", Key::Unused)
        .takes(json!({"oneOf": [named("Replay"), named("ReplayReply")]}), json!({
            "version": 1, "scenario": "duel-01", "seed": 1, "botSeed": 1, "maxTurns": 240, "turnTicks": 45,
            "singleAgent": false, "turns": [],
        }))
        .gives(200, "Frames up to the end, or through the first turn that differs.", frames);
    [
        ("get", "/api/matches/{id}/io".into(), io),
        ("get", "/api/matches/{id}/replay".into(), replay),
        ("get", "/api/research/data".into(), export),
        ("post", "/api/research/frames".into(), frames),
    ]
}

fn public_routes() -> [(&'static str, String, Route); 3] {
    let text = json!({"type": "string"});
    let scenario = object(json!({"id": text, "mode": one_of(&["duel", "ffa"]), "spawns": between(2, 8)}));
    let protocol =
        json!({"version": {"type": "integer"}, "scenarios": list(scenario), "schemas": {"type": "object"}});
    let ids = json!({"type": "array", "items": text, "minItems": 1, "maxItems": MAX_MATCHES});
    let schema = Route::new("get_research_schema", "Describe the protocol", Key::Unused).gives(
        200,
        "JSON Schemas for Action, Observation, Transition and Replay.",
        object(protocol),
    );
    let suites = Route::new("list_suites", "List the published suites", Key::Unused).gives(
        200,
        "The latest 100, newest first.",
        object(json!({"suites": list(named("Suite"))})),
    );
    let publish = Route::new("publish_suite", "Publish finished matches", Key::Needed)
        .with("description", "The matches are re-simulated, and anyone may read them from then on.")
        .takes(object(json!({"name": text, "ids": ids})), json!({"name": "baseline", "ids": ["e_..."]}))
        .gives(201, "The suite, as it is listed.", named("Suite"))
        .refuses(&[ABSENT, (409, "A match has not finished, or its id is published with another episode.")]);
    [
        ("get", "/api/research/schema".into(), schema),
        ("get", "/api/proof/suites".into(), suites),
        ("post", "/api/proof/suites".into(), publish),
    ]
}

pub fn describe(document: &mut Value) {
    for (method, path, route) in environment_routes().into_iter().chain(match_routes()).chain(public_routes())
    {
        document["paths"][path][method] = route.0;
    }
    for (name, schema) in components() {
        document["components"]["schemas"][format!("Research{name}")] = schema;
    }
    document["components"]["securitySchemes"]["researchKey"] =
        json!({"type": "http", "scheme": "bearer", "description": "One of the server's SIMULATE_API_KEYS."});
    let tag =
        json!({"name": TAG, "description": "Simultaneous-move environments: see [the manual](/research.md)"});
    document["tags"].as_array_mut().expect("other features have tags").push(tag);
}
