//! The research API's messages. HTTP and local mode both read and answer them here.

mod environment;
mod replay;
mod requests;
pub mod schemas;
mod suites;

use serde::{Deserialize, Serialize};

pub use self::environment::{Change, Environment, decode_record, write_match_io};
pub use self::replay::read_replay;
pub use self::requests::{Advance, Create, Reset, Step, parse_id, read_batch, read_ids, take_id};
pub use self::suites::{Copies, MAX_MATCHES, Publication, Publish, Suites};
use super::Id;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ResearchCommand {
    /// On a quota, making an environment. The reply lacks its `id`, which only the gateway knows.
    Create {
        owner: Id,
        settings: Create,
    },
    /// On a quota, giving up an environment's place. [`Close`](Self::Close) goes with it.
    Release {
        environment: Id,
    },
    Advance(Advance),
    Replay,
    /// The reply is a `Record` in postcard.
    Record,
    Close,
    Publish(Publication),
    ListSuites,
    /// The reply is a `Record` in postcard.
    PublishedRecord {
        id: Id,
    },
}

/// Finds the quota that counts an environment, or those of an owner.
pub fn quota_of(id: Id) -> Id {
    id.named_neighbour(super::Kind::Quota, b"")
}
