//! Ids, errors, limits, and the requests that gateways read and shards run.

mod error;
mod id;

pub use error::{ApiError, Code};
pub use id::{Id, Kind, LockKey};
