//! The operations on a session, and their endpoints.

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};
use simulate_common::api::sessions::{CreateSession, SessionCommand};
use simulate_common::api::{Command, Kind};

use super::single::single;
use super::verb::{Target, Verb};
use crate::Gateway;

pub const VERBS: &[&Verb] = &[&CREATE, &NEXT, &GET, &DELETE];

pub fn routes() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/v1/sessions", post(|call| single(&CREATE, call)))
        .route("/v1/sessions/{id}", get(|call| single(&GET, call)).delete(|call| single(&DELETE, call)))
        .route("/v1/sessions/{id}/next", post(|call| single(&NEXT, call)))
        .route("/v1/sessions/{id}/results", get(|call| single(&RESULTS, call)))
}

const GET: Verb = Verb {
    name: "session",
    kind: Kind::Session,
    target: Target::Existing("session"),
    read: |fields| Ok(Command::Session(SessionCommand::Get(fields.read()?))),
    echoes_id: false,
};

const CREATE: Verb = Verb {
    name: "create_session",
    target: Target::New,
    read: |fields| {
        let request: Box<CreateSession> = fields.read()?;
        request.check().map(|()| Command::Session(SessionCommand::Create(request)))
    },
    ..GET
};

const NEXT: Verb =
    Verb { name: "next", read: |fields| Ok(Command::Session(SessionCommand::Next(fields.read()?))), ..GET };

/// Not an operation of a batch.
const RESULTS: Verb = Verb {
    name: "results",
    read: |fields| Ok(Command::Session(SessionCommand::Results(fields.read()?))),
    ..GET
};

const DELETE: Verb = Verb {
    name: "delete_session",
    read: |fields| Ok(Command::Session(SessionCommand::Delete(fields.read()?))),
    echoes_id: true,
    ..GET
};
