//! A vector's claim on its shard's memory. An entity counts towards one pool, and a vector needs two.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use simulate_common::api::{Id, Kind};

use crate::entity::{Entity, RestoreError};
use crate::settings::ShardSettings;

/// It is made and deleted with its vector.
#[derive(Clone, Serialize, Deserialize)]
pub enum Memory {
    First { bytes: u64 },
}

impl Memory {
    /// The vector's id under another kind, so that one lock guards both.
    pub fn id_for(vector: Id) -> Id {
        let mut bytes = vector.to_bytes();
        bytes[0] = Kind::VectorMemory as u8;
        Id::from_bytes(bytes).expect("the kind is known")
    }
}

impl Entity for Memory {
    type Saved = Self;
    type Change = ();

    fn save(&self) -> Self {
        self.clone()
    }

    fn restore(saved: Self) -> Result<Self, RestoreError> {
        Ok(saved)
    }

    fn replay(&mut self, (): ()) {}

    fn lifetime(&self, _: &ShardSettings) -> Option<Duration> {
        None
    }

    fn weight(&self) -> u64 {
        let Self::First { bytes } = self;
        *bytes
    }
}
