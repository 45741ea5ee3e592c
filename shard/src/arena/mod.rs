//! The poker arena on the shard that owns the lobby's partition.
//!
//! | Lock | Guards |
//! | --- | --- |
//! | The lobby's | The lobby, the ratings, rate limits, challenges and invitations |
//! | Each table's | That table |
//! | Each feed's | A table's finished hands |
//! | The pulse's | When the arena was last in service |
//!
//! An action takes its table's lock alone. Whatever changes both a table and the lobby takes both at once, and is
//! one commit. Waiters are woken while those locks are still held: they take the lock to look, and so see only what
//! was committed.

mod admission;
mod commands;
mod driver;
mod entities;
mod live;
mod observe;
mod pulse;
mod queries;
mod settings;
pub mod telemetry;

use serde::Serialize;
use simulate_common::api::{ApiError, Code};

pub use self::commands::execute;
pub use self::entities::expire_feed;
pub use self::live::Arena;
pub use self::queries::answer;
pub use self::settings::TableSettings;

fn json(reply: &impl Serialize) -> bytes::Bytes {
    serde_json::to_vec(reply).expect("a reply is plain data").into()
}

/// `None` for an entity that does not exist.
fn found<T>(result: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    match result {
        Err(error) if error.code == Code::NotFound => Ok(None),
        result => result.map(Some),
    }
}
