//! The shapes of replies, for `/openapi.json`.
//!
//! Shards write replies straight to bytes, so nothing builds these types: `tests/test_openapi.py` holds real
//! replies to them. `required = false` marks a field that may be left out, and `Option` one that may be `null`.

pub mod arena;
pub mod boards;
pub mod catalogue;
pub mod operations;
pub mod poker;
pub mod replays;
pub mod search;
pub mod sessions;
pub mod state;
pub mod vectors;

pub use catalogue::{BotList, GameDescription, GameList, Health};
pub use operations::{ActReply, BatchReply, DeleteReply, ErrorReply, ForfeitReply, RolloutReply};
pub use state::State;

/// A type whose schema is a string from a list.
macro_rules! words {
    ($name:ident, $words:expr) => {
        pub struct $name;

        impl utoipa::ToSchema for $name {}

        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                let string = utoipa::openapi::Object::builder().schema_type(utoipa::openapi::Type::String);
                string.enum_values(Some($words.iter().copied())).into()
            }
        }
    };
}
use words;
