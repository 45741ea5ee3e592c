//! A shard leases partitions, and runs requests on the entities in them. It commits nothing that a gateway asks
//! for: it returns records, and changes its memory when it is told that they were saved.

mod actor;
mod arena;
mod attempt;
mod checkout;
mod entity;
mod expiry;
mod exports;
mod kinds;
mod lanes;
mod locks;
mod matches;
mod ownership;
mod partition;
mod pool;
mod recovery;
mod replies;
mod research;
mod run;
mod search;
mod service;
mod sessions;
mod settings;
mod shard;
mod snapshots;
mod telemetry;
mod txn;
mod vectors;

pub use service::service;
pub use settings::ShardSettings;
pub use shard::Shard;
