//! An operation at an endpoint of its own: a batch of one, whose error is the HTTP status.

use simulate_common::api::{ApiError, Operation};
use simulate_games::json::Json;

use super::call::Call;
use super::verb::Verb;
use crate::cluster::Batch;
use crate::http::Reply;

pub async fn single(verb: &'static Verb, call: Call) -> Result<Reply, Reply> {
    let operation = read(verb, &call)?;
    let id = operation.id;
    call.run(Batch::single(operation), move |ran| {
        ran.only().map_or_else(Reply::from, |fields| {
            let mut out = Vec::with_capacity(fields.len() + 64);
            out.raw("{");
            if verb.echoes_id {
                id.write(out.raw(r#""id":"#));
                out.raw(",");
            }
            out.extend_from_slice(&fields);
            out.raw("}");
            Reply::json(if verb.makes_something() { 201 } else { 200 }, out)
        })
    })
    .await
}

fn read(verb: &Verb, call: &Call) -> Result<Operation, ApiError> {
    let mut fields = call.fields()?;
    // An operation copied from a batch works here too, as long as it agrees with the path.
    let implied = [Some(("op", verb.name)), verb.id_field().zip(call.path_id.as_deref())];
    for (field, implied) in implied.into_iter().flatten() {
        if fields.take_text(field)?.is_some_and(|given| given != implied) {
            return Err(ApiError::invalid(format!("'{field}' disagrees with the path: leave it out")));
        }
    }
    verb.take_label(&mut fields)?;
    let command = (verb.read)(fields)?;
    let named = call.path_id.as_deref().map(|text| verb.parse_id(text)).transpose()?;
    Ok(verb.operation(command, named, &call.gateway))
}
