//! `POST /v1/batch`.

mod plan;
mod render;
mod undone;

use std::time::Instant;

use serde::Deserialize;
use simulate_common::api::{ApiError, Code, Fields, Format, List};

use self::plan::{Heading, Planner};
use super::call::Call;
use crate::cluster::Batch;
use crate::http::Reply;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    atomic: Option<bool>,
    observation: Option<bool>,
    legal_actions: Option<bool>,
    /// Taken before these are read. It is here so that the message for an unknown field lists it.
    #[serde(rename = "operations")]
    _operations: Option<()>,
}

pub async fn batch(call: Call) -> Result<Reply, Reply> {
    let started = Instant::now();
    let (batch, headings) = read(&call)?;
    call.run(batch, move |ran| Reply::json(200, render::render(&headings, ran, started.elapsed()))).await
}

fn read(call: &Call) -> Result<(Batch, Vec<Heading>), ApiError> {
    let max = call.gateway.limits.max_operations;
    let (mut fields, list) = Fields::with_list(&call.body, "operations", max)?;
    fields.extend(call.query()?);
    let Options { atomic, observation, legal_actions, .. } = fields.read()?;
    let List { items, count } =
        list.ok_or_else(|| ApiError::invalid("missing field 'operations', a list of operations"))?;
    if count > max {
        return Err(Code::BatchTooLarge.because(format!("a batch has at most {max} operations, not {count}")));
    }
    let mut planner = Planner::new(&call.gateway);
    let (operations, headings) =
        items.into_iter().enumerate().map(|(index, fields)| planner.plan(index, fields)).unzip();
    let (observation, legal_actions) = (observation.unwrap_or(true), legal_actions.unwrap_or(true));
    let format = Format { observation, legal_actions, single: false };
    Ok((Batch::new(operations, atomic.unwrap_or(false), format), headings))
}
