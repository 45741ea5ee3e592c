//! What gateways and shards share: the API's types, and the store.

pub mod api;
pub mod settings;
pub mod store;
pub mod telemetry;
