//! What every `/v1` route has in common, so that each describes only its own statuses.

use serde_json::{Value, json};

/// A status, and the causes of it that do not depend on the route.
pub type Cause = (&'static str, &'static str);

const OF_ANY_ROUTE: &[Cause] = &[("500", "`internal`: a fault in the server.")];
const OF_STORED_THINGS: &[Cause] = &[
    ("400", "`invalid_request`: a field is malformed, missing or unknown."),
    ("503", "`unavailable`, `capacity` or `time_budget_exceeded`: nothing was applied, so try again."),
    ("504", "`outcome_unknown`: the request was applied wholly or not at all."),
];
const OF_POSTS: &[Cause] = &[
    ("408", "`request_timeout`: the body arrived too slowly."),
    (
        "409",
        "`idempotency_conflict`: the key was used for another request. \
         `reply_not_kept`: the request was applied before, and its reply could not be kept.",
    ),
    ("413", "`batch_too_large`: the body is over the limit, by default 8 MiB."),
];

/// Routes with this tag answer from the gateway alone.
const STATELESS_TAG: &str = "server";

pub fn apply(document: &mut Value) {
    let paths = document["paths"].as_object_mut().into_iter().flatten();
    for (_, methods) in paths.filter(|(path, _)| path.starts_with("/v1/")) {
        for (method, route) in methods.as_object_mut().into_iter().flatten() {
            add_causes(route, OF_ANY_ROUTE);
            if route["tags"][0] != STATELESS_TAG {
                add_causes(route, OF_STORED_THINGS);
            }
            if method == "post" {
                add_causes(route, OF_POSTS);
                add_idempotency_key(route);
            }
            shape_errors(route, "ErrorReply");
        }
    }
}

pub fn add_causes(route: &mut Value, causes: &[Cause]) {
    for (status, cause) in causes {
        let description = &mut route["responses"][status]["description"];
        *description = format!("{} {cause}", description.as_str().unwrap_or_default()).trim().into();
    }
}

fn add_idempotency_key(route: &mut Value) {
    let mut parameters = route["parameters"].as_array().cloned().unwrap_or_default();
    parameters.push(json!({
        "name": "Idempotency-Key",
        "in": "header",
        "description": "Makes a retry safe: for 10 minutes, the same request with the same key gets the first \
                        reply and is not applied again. Use a new random key for each request.",
        "schema": {"type": "string", "minLength": 1, "maxLength": 255},
    }));
    route["parameters"] = parameters.into();
}

pub fn shape_errors(route: &mut Value, schema: &str) {
    let responses = route["responses"].as_object_mut().into_iter().flatten();
    for (status, response) in responses.filter(|(status, _)| status.starts_with(['4', '5'])) {
        response["content"] =
            json!({"application/json": {"schema": {"$ref": format!("#/components/schemas/{schema}")}}});
        if matches!(status.as_str(), "429" | "503") {
            let seconds =
                json!({"description": "Seconds to wait.", "required": true, "schema": {"type": "integer"}});
            response["headers"]["Retry-After"] = seconds;
        }
    }
}
