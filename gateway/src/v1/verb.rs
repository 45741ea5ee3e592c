//! What the gateway must know of an operation.

use std::borrow::Cow;

use simulate_common::api::{ApiError, Command, Fields, Id, Kind, MAX_NAME_CHARS, Operation};

use crate::Gateway;

pub struct Verb {
    /// Its `op`.
    pub name: &'static str,
    pub kind: Kind,
    pub target: Target,
    /// Reads and checks the fields other than `op`, `label` and the id.
    pub read: fn(Fields) -> Result<Command, ApiError>,
    /// Its own endpoint puts `id` before the shard's result, which does not hold one.
    pub echoes_id: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    New,
    /// Named by this field.
    Existing(&'static str),
    /// Named by this field. The copy stays in its partition.
    CopyOf(&'static str),
}

impl Verb {
    pub fn id_field(&self) -> Option<&'static str> {
        match self.target {
            Target::New => None,
            Target::Existing(field) | Target::CopyOf(field) => Some(field),
        }
    }

    pub fn makes_something(&self) -> bool {
        !matches!(self.target, Target::Existing(_))
    }

    pub fn take_label<'a>(&self, fields: &mut Fields<'a>) -> Result<Option<Cow<'a, str>>, ApiError> {
        let label = if self.makes_something() { fields.take_text("label")? } else { None };
        match label {
            Some(label) if !(1..=MAX_NAME_CHARS).contains(&label.chars().count()) => {
                Err(ApiError::invalid(format!("label must have 1 to {MAX_NAME_CHARS} characters")))
            }
            label => Ok(label),
        }
    }

    /// Text that is not an id names nothing.
    pub fn parse_id(&self, text: &str) -> Result<Id, ApiError> {
        Id::parse(self.kind, text.trim()).ok_or_else(|| ApiError::not_found(self.kind, text))
    }

    /// `named` is the id in [`id_field`](Self::id_field), when there is such a field.
    pub fn operation(&self, command: Command, named: Option<Id>, gateway: &Gateway) -> Operation {
        match (named, self.target) {
            (None, _) => Operation::creating(gateway.new_id(self.kind), command),
            (Some(id), Target::CopyOf(_)) => {
                Operation { makes: Some(id.neighbour(self.kind)), ..Operation::on(id, command) }
            }
            (Some(id), _) => Operation::on(id, command),
        }
    }
}
