//! The HTTP server that every API shares: connections, deadlines, admission and draining.

mod admission;
mod connection;
mod fallbacks;
mod progress;
mod reply;
mod server;
mod settings;

pub use admission::{Permit, Received, receive};
pub use connection::Peer;
pub use fallbacks::with_fallbacks;
pub use reply::Reply;
pub use server::serve;
pub use settings::HttpSettings;
