//! `peek`, and its endpoint.

use std::sync::Arc;

use axum::Router;
use axum::routing::post;
use simulate_common::api::{Command, Kind};

use super::single::single;
use super::verb::{Target, Verb};
use crate::Gateway;

pub const VERBS: &[&Verb] = &[&PEEK];

pub fn routes() -> Router<Arc<Gateway>> {
    Router::new().route("/v1/matches/{id}/peek", post(|call| single(&PEEK, call)))
}

const PEEK: Verb = Verb {
    name: "peek",
    kind: Kind::Match,
    target: Target::Existing("id"),
    read: |fields| Ok(Command::Peek(fields.read()?)),
    echoes_id: true,
};
