//! The operations on a match, and their endpoints.

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};
use simulate_common::api::matches::MatchCommand;
use simulate_common::api::{ApiError, Command, Kind};

use super::single::single;
use super::verb::{Target, Verb};
use crate::Gateway;

pub const VERBS: &[&Verb] = &[&ACT, &CREATE, &GET, &ROLLOUT, &FORK, &DELETE, &FORFEIT];

pub fn routes() -> Router<Arc<Gateway>> {
    Router::new()
        .route("/v1/matches", post(|call| single(&CREATE, call)))
        .route("/v1/matches/{id}", get(|call| single(&GET, call)).delete(|call| single(&DELETE, call)))
        .route("/v1/matches/{id}/actions", post(|call| single(&ACT, call)))
        .route("/v1/matches/{id}/rollout", post(|call| single(&ROLLOUT, call)))
        .route("/v1/matches/{id}/fork", post(|call| single(&FORK, call)))
        .route("/v1/matches/{id}/forfeit", post(|call| single(&FORFEIT, call)))
}

const GET: Verb = Verb {
    name: "get",
    kind: Kind::Match,
    target: Target::Existing("id"),
    read: |fields| checked(MatchCommand::Get(fields.read()?)),
    echoes_id: false,
};

const CREATE: Verb = Verb {
    name: "create",
    target: Target::New,
    read: |fields| checked(MatchCommand::Create(fields.read()?)),
    ..GET
};

const FORK: Verb = Verb {
    name: "fork",
    target: Target::CopyOf("id"),
    read: |fields| checked(MatchCommand::Fork(fields.read()?)),
    ..GET
};

const ACT: Verb =
    Verb { name: "act", read: |fields| checked(MatchCommand::Act(fields.read()?)), echoes_id: true, ..GET };

const ROLLOUT: Verb =
    Verb { name: "rollout", read: |fields| checked(MatchCommand::Rollout(fields.read()?)), ..ACT };

const DELETE: Verb =
    Verb { name: "delete", read: |fields| checked(MatchCommand::Delete(fields.read()?)), ..ACT };

const FORFEIT: Verb =
    Verb { name: "forfeit", read: |fields| checked(MatchCommand::Forfeit(fields.read()?)), ..ACT };

fn checked(command: MatchCommand) -> Result<Command, ApiError> {
    command.check().map(|()| Command::Match(command))
}
