//! `POST /v1/batch`.
#![expect(dead_code, reason = "these items only carry their descriptions")]

use serde::Deserialize;
use serde_json::{Map, Value, json};
use simulate_common::api::replies::BatchReply;
use utoipa::openapi::{Object, OpenApi as Document, RefOr, Schema, Type};
use utoipa::{OpenApi, ToSchema};

#[derive(OpenApi)]
#[openapi(paths(run_batch), tags((name = "batch", description = "Many operations in one request")))]
struct Batch;

pub fn document() -> Document {
    Batch::openapi()
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"operations": [
    {"op": "create", "game": "chess", "label": "opening"},
    {"op": "act", "id": "@opening", "actions": ["e4", "e5"]},
]}))]
struct BatchRequest {
    /// Run in order. By default a server takes up to 1,000.
    operations: Vec<Operation>,
    /// Stop at the first failure, and save nothing.
    #[schema(default = false)]
    atomic: Option<bool>,
    /// Whether states have `observation`.
    #[schema(default = true)]
    observation: Option<bool>,
    /// Whether states have `legal_actions`.
    #[schema(default = true)]
    legal_actions: Option<bool>,
}

/// [`list_operations`] fills this in.
#[derive(Deserialize, ToSchema)]
struct Operation {}

/// Run a batch
///
/// The results are those of running the operations one by one, and all changes are saved together before the
/// reply. An operation that fails changes nothing, and the status is still 200: check each `ok`.
#[utoipa::path(post, path = "/v1/batch", tag = "batch", request_body = BatchRequest, responses(
    (status = 200, description = "A result for each operation.", body = BatchReply),
    (status = 413, description = "`batch_too_large`: too many operations."),
))]
fn run_batch() {}

/// A string that an operation has in a batch, and not on a route of its own.
pub struct Field {
    pub name: &'static str,
    pub required: bool,
    pub description: &'static str,
}

pub const LABEL: Field = Field {
    name: "label",
    required: false,
    description: "Later operations may write `@label` for the new id.",
};

/// Declares the batch operation `op`, which has `Body`'s fields and `fields`.
pub fn add_operation<Body: ToSchema>(document: &mut Document, op: &str, fields: &[Field]) {
    let RefOr::T(Schema::Object(mut object)) = Body::schema() else { panic!("an operation is an object") };
    let string = || Object::builder().schema_type(Type::String);
    object.examples.clear();
    object.properties.insert("op".into(), string().enum_values(Some([op])).into());
    object.required.push("op".into());
    for field in fields {
        object.properties.insert(field.name.into(), string().description(Some(field.description)).into());
        object.required.extend(field.required.then(|| field.name.into()));
    }
    let mut schemas = vec![(format!("{}Operation", Body::name()), Schema::Object(object).into())];
    Body::schemas(&mut schemas);
    document.components.get_or_insert_default().schemas.extend(schemas);
}

/// Makes `Operation` the choice between all that the features have declared.
pub fn list_operations(document: &mut Value) {
    let schemas = &mut document["components"]["schemas"];
    let operations = schemas.as_object().into_iter().flatten().filter_map(|(name, schema)| {
        let op = schema["properties"]["op"]["enum"][0].as_str().filter(|_| name.ends_with("Operation"))?;
        Some((op.to_owned(), json!(format!("#/components/schemas/{name}"))))
    });
    let mapping: Map<_, _> = operations.collect();
    let choices: Vec<_> = mapping.values().map(|place| json!({"$ref": place})).collect();
    schemas["Operation"] =
        json!({"oneOf": choices, "discriminator": {"propertyName": "op", "mapping": mapping}});
}
