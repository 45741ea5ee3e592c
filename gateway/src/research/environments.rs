//! The routes of an owner's environments.

use simulate_common::api::research::{
    Advance, Create, ResearchCommand, Reset, Step, parse_id, quota_of, read_batch,
};
use simulate_common::api::{Id, Kind, Operation};
use simulate_games::json::Json;

use super::call::{Call, Keyed, Owned, Refusal, object, operation};
use crate::http::Reply;

pub async fn create(Keyed(owner, call): Keyed) -> Result<Reply, Refusal> {
    let settings = Create::read(call.fields()?)?;
    let Owned { public, stored } = Owned::new(owner, Id::anywhere(Kind::Environment));
    let create = operation(quota_of(stored), ResearchCommand::Create { owner, settings });
    let fields = call.run_together([Operation { makes: Some(stored), ..create }]).await?;
    let mut out = Vec::new();
    write_with_id(&mut out, public, &fields);
    Ok(Reply::json(201, out))
}

pub async fn reset(Keyed(owner, call): Keyed) -> Result<Reply, Refusal> {
    let reset = Advance::Reset(Reset::read(call.fields()?)?);
    single(owner, &call, ResearchCommand::Advance(reset)).await
}

pub async fn step(Keyed(owner, call): Keyed) -> Result<Reply, Refusal> {
    let step = Advance::Step(Step::read(call.fields()?)?);
    single(owner, &call, ResearchCommand::Advance(step)).await
}

pub async fn replay(Keyed(owner, call): Keyed) -> Result<Reply, Refusal> {
    single(owner, &call, ResearchCommand::Replay).await
}

async fn single(owner: Id, call: &Call, command: ResearchCommand) -> Result<Reply, Refusal> {
    let owned = Owned::new(owner, parse_id(&call.path_id)?);
    let fields = call.run_together([operation(owned.stored, command)]).await;
    Ok(object(200, &fields.map_err(|error| owned.explain(error))?))
}

pub async fn close(Keyed(owner, call): Keyed) -> Result<Reply, Refusal> {
    let owned = Owned::new(owner, parse_id(&call.path_id)?);
    let environment = owned.stored;
    let release = operation(quota_of(environment), ResearchCommand::Release { environment });
    let closed = call.run_together([operation(environment, ResearchCommand::Close), release]).await;
    closed.map_err(|error| owned.explain(error))?;
    Ok(Reply::json(200, r#"{"ok":true}"#))
}

pub async fn batch(Keyed(owner, call): Keyed) -> Result<Reply, Refusal> {
    let steps = read_batch(call.fields()?, call.research.settings.max_research_batch)?;
    let (mut names, mut operations) = (Vec::with_capacity(steps.len()), Vec::with_capacity(steps.len()));
    for (public, advance) in steps {
        let owned = Owned::new(owner, public);
        operations.push(operation(owned.stored, ResearchCommand::Advance(advance)));
        names.push(owned);
    }
    let results = call.run(operations, true).await?;
    let mut out = Vec::with_capacity(results.iter().flatten().map(|fields| fields.len() + 40).sum());
    out.raw(r#"{"results":["#);
    for (index, (owned, result)) in names.into_iter().zip(results).enumerate() {
        let fields = result.map_err(|error| owned.explain(error).within(format_args!("steps[{index}]")))?;
        write_with_id(out.raw(if index == 0 { "" } else { "," }), owned.public, &fields);
    }
    out.raw("]}");
    Ok(Reply::json(200, out))
}

fn write_with_id(out: &mut Vec<u8>, id: Id, fields: &[u8]) {
    id.write(out.raw(r#"{"id":"#));
    out.raw(",").extend_from_slice(fields);
    out.raw("}");
}
