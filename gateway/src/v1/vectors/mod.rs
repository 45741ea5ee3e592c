//! `/v1/vectors`. A shard writes each whole reply, and it is passed on without a copy.

mod actions;

use std::borrow::Cow;
use std::sync::Arc;

use axum::Router;
use axum::http::HeaderMap;
use axum::http::header::ACCEPT;
use axum::routing::{get, post};
use serde::Deserialize;
use simulate_common::api::matches::{check_agents, find_game};
use simulate_common::api::vectors::{CreateVector, FrameFormat, VectorCommand};
use simulate_common::api::{ApiError, Command, Fields, Id, Kind, Operation, Whole};

use super::call::Call;
use crate::Gateway;
use crate::cluster::Batch;
use crate::http::Reply;

pub fn routes() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/v1/vectors", post(create))
        .route(
            "/v1/vectors/{id}",
            get(|call| plain(VectorCommand::Get, call)).delete(|call| plain(VectorCommand::Delete, call)),
        )
        .route("/v1/vectors/{id}/frame", get(frame))
        .route("/v1/vectors/{id}/step", post(step))
        .route("/v1/vectors/{id}/reset", post(reset))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoFields {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepFields {
    expect_step: Option<Whole>,
}

async fn create(call: Call) -> Result<Reply, Reply> {
    let request: CreateVector = call.fields()?.read()?;
    let game = find_game(&request.game)?;
    request.agents.as_deref().map_or(Ok(()), |agents| check_agents(game, agents))?;
    let command = Command::Vector(VectorCommand::Create(Box::new(request)));
    let operation = Operation::creating(call.gateway.new_id(Kind::Vector), command);
    call.run(Batch::single(operation), |ran| {
        ran.only().map_or_else(Reply::from, |body| Reply::json(201, body))
    })
    .await
}

async fn plain(command: VectorCommand, call: Call) -> Result<Reply, Reply> {
    let NoFields {} = call.fields()?.read()?;
    run(call, command, FrameFormat::Json).await
}

async fn frame(headers: HeaderMap, call: Call) -> Result<Reply, Reply> {
    let mut fields = call.fields()?;
    let format = take_format(&mut fields, &headers)?;
    let NoFields {} = fields.read()?;
    run(call, VectorCommand::Frame(format), format).await
}

async fn step(headers: HeaderMap, call: Call) -> Result<Reply, Reply> {
    let (actions, mut fields) = if actions::is_safetensors(&call.body) {
        (actions::from_safetensors(&call.body)?, call.query()?)
    } else {
        let mut fields = call.fields()?;
        (actions::from_json(&mut fields)?, fields)
    };
    let format = take_format(&mut fields, &headers)?;
    let StepFields { expect_step } = fields.read()?;
    run(call, VectorCommand::Step { actions, expect_step, format }, format).await
}

async fn reset(headers: HeaderMap, call: Call) -> Result<Reply, Reply> {
    let mut fields = call.fields()?;
    let format = take_format(&mut fields, &headers)?;
    let command = VectorCommand::Reset(fields.read()?, format);
    run(call, command, format).await
}

/// The `format` field decides, or else `Accept`.
fn take_format(fields: &mut Fields, headers: &HeaderMap) -> Result<FrameFormat, ApiError> {
    let mut accepted = headers.get_all(ACCEPT).iter().filter_map(|value| value.to_str().ok());
    let wants_json = accepted.any(|types| types.to_ascii_lowercase().contains("application/json"));
    match fields.take_text("format")?.map(|name| name.trim().to_ascii_lowercase()).as_deref() {
        Some("json") => Ok(FrameFormat::Json),
        None if wants_json => Ok(FrameFormat::Json),
        Some("safetensors") | None => Ok(FrameFormat::Safetensors),
        Some(_) => Err(ApiError::invalid("format must be 'safetensors' or 'json'")),
    }
}

async fn run(call: Call, command: VectorCommand, format: FrameFormat) -> Result<Reply, Reply> {
    let text = call.path_id.as_deref().unwrap_or_default();
    let id = Id::parse(Kind::Vector, text.trim()).ok_or_else(|| ApiError::not_found(Kind::Vector, text))?;
    let content_type = match format {
        FrameFormat::Safetensors => "application/octet-stream",
        FrameFormat::Json => "application/json",
    };
    let reply = move |body| Reply { status: 200, content_type: Cow::Borrowed(content_type), body };
    let batch = Batch::single(Operation::on(id, Command::Vector(command)));
    call.run(batch, move |ran| ran.only().map_or_else(Reply::from, reply)).await
}
