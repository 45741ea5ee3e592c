//! Ids, errors, limits, and the requests that gateways read and shards run.

pub mod arena;
mod budget;
mod command;
mod error;
pub mod exports;
mod fields;
mod id;
mod limits;
pub mod matches;
mod query;
pub mod replies;
pub mod research;
pub mod search;
pub mod sessions;
mod time;
mod values;
pub mod vectors;

pub use budget::{Budget, Budgets};
pub use command::{Command, Format, Operation, ReplyCommand, Steps, Work};
pub use error::{ApiError, Code};
pub use fields::{Fields, List};
pub use id::{Id, Kind, LockKey};
pub use limits::{Limits, MAX_NAME_CHARS};
pub use query::Query;
pub use time::{date_of, write_time};
pub use values::{ActionText, ViewName, Whole};
