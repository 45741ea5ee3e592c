//! What a gateway may ask of a shard without an attempt. A query changes nothing, and may wait for a change.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::arena::ArenaQuery;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Query {
    Arena(ArenaQuery),
}

impl Query {
    pub fn encode(&self) -> Bytes {
        rmp_serde::to_vec_named(self).expect("queries are plain data").into()
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, rmp_serde::decode::Error> {
        rmp_serde::from_slice(bytes)
    }
}
