//! Files of games, and the positions and estimates that the pages draw. None of these is a batch operation.

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use bytes::Bytes;
use serde::Deserialize;
use simulate_common::api::exports::{Export, ExportCommand};
use simulate_common::api::{ApiError, Code, Command, Fields, Id, Kind, Operation};
use simulate_games::export::FileFormat;

use super::call::Call;
use crate::Gateway;
use crate::cluster::Batch;
use crate::http::Reply;

const MISSING_MATCHES: &str = "simulate-missing-matches";

type Read = fn(&mut Fields) -> Result<ExportCommand, ApiError>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NothingElse {}

pub fn routes() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/v1/matches/{id}/export", get(|call| file(call, Kind::Match, ExportCommand::of_match)))
        .route("/v1/matches/{id}/positions", get(|call| json(call, Kind::Match, ExportCommand::positions)))
        .route("/v1/sessions/{id}/export", get(|call| file(call, Kind::Session, ExportCommand::of_session)))
        .route(
            "/v1/sessions/{id}/estimates",
            get(|call| json(call, Kind::Session, |_| Ok(ExportCommand::Estimates))),
        )
}

async fn json(call: Call, kind: Kind, read: Read) -> Result<Reply, Reply> {
    Ok(Reply::json(200, ask(call, kind, read).await?.1))
}

async fn file(call: Call, kind: Kind, read: Read) -> Result<Response, Reply> {
    let (id, answer) = ask(call, kind, read).await?;
    let unknown = |_| Code::Internal.because("a shard of a later release sent a format unknown here");
    let Export { format, text, missing } = Export::decode(&answer).map_err(unknown)?;
    let content_type = match format {
        FileFormat::Pgn => "application/x-chess-pgn; charset=utf-8",
        FileFormat::Sgf => "application/x-go-sgf; charset=utf-8",
        FileFormat::Phh | FileFormat::Phhs => "application/toml; charset=utf-8",
    };
    // People pass files around, so the name has enough of the id to tell them apart, and too little to be a key.
    let id = id.to_string();
    let name = format!("attachment; filename=\"{}-{}.{}\"", kind.noun(), &id[id.len() - 5..], format.name());
    let missing = (kind == Kind::Session).then_some([(MISSING_MATCHES, missing)]);
    let reply = Reply { status: 200, content_type: content_type.into(), body: text };
    Ok(([(CONTENT_DISPOSITION, name)], missing, reply).into_response())
}

/// The id in the path, and the shard's answer.
async fn ask(call: Call, kind: Kind, read: Read) -> Result<(Id, Bytes), Reply> {
    let mut fields = call.fields()?;
    let command = read(&mut fields)?;
    fields.read::<NothingElse>()?;
    let text = call.path_id.as_deref().unwrap_or_default();
    let id = Id::parse(kind, text.trim()).ok_or_else(|| ApiError::not_found(kind, text))?;
    let batch = Batch::single(Operation::on(id, Command::Export(command)));
    let reply =
        call.run(batch, |ran| ran.only().map_or_else(Reply::from, |answer| Reply::json(200, answer))).await?;
    if reply.status == 200 { Ok((id, reply.body)) } else { Err(reply) }
}
