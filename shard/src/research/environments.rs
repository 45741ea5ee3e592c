//! An environment as an entity. Each has a lock of its own, so an owner's workers do not wait for each other.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use simulate_common::api::research::{Advance, Change, Create, Environment};
use simulate_common::api::{ApiError, Id};
use simulate_games::fighter;

use super::quota;
use crate::entity::{Entity, RestoreError};
use crate::settings::ShardSettings;
use crate::txn::{Effort, Txn};

#[derive(Serialize, Deserialize)]
pub enum SavedEnvironment {
    First(Environment),
}

impl Entity for Environment {
    type Saved = SavedEnvironment;
    type Change = Change;

    fn save(&self) -> SavedEnvironment {
        SavedEnvironment::First(self.clone())
    }

    fn restore(SavedEnvironment::First(environment): SavedEnvironment) -> Result<Self, RestoreError> {
        Ok(environment)
    }

    fn replay(&mut self, change: Change) {
        self.repeat(change);
    }

    fn lifetime(&self, settings: &ShardSettings) -> Option<Duration> {
        Some(settings.environment_ttl)
    }
}

pub async fn create(txn: &mut Txn, id: Id, owner: Id, settings: Create) -> Result<Vec<u8>, ApiError> {
    // The request is atomic, so a shard that is full gives the place back.
    quota::claim(txn, id, owner).await?;
    let mut out = Vec::new();
    txn.create(id, Environment::new(settings, &mut out))?;
    Ok(out)
}

pub async fn advance(txn: &mut Txn, id: Id, advance: Advance) -> Result<Vec<u8>, ApiError> {
    let turns = u64::from(matches!(advance, Advance::Step(_)));
    let advanced = txn.call(id, Effort::Light, move |environment: &mut Environment, journal, _| {
        let (change, mut out) = (environment.check(&advance)?, Vec::new());
        environment.apply(change, &mut out);
        match change {
            Change::Turn(_) => journal.append(&change),
            Change::Start(_) => journal.rewrite(),
        }
        Ok(out)
    });
    advanced.await.inspect(|_| txn.played.add(fighter::NAME, turns))
}

pub async fn replay(txn: &mut Txn, id: Id) -> Result<Vec<u8>, ApiError> {
    txn.call(id, Effort::Heavy, |environment: &mut Environment, _, _| {
        let mut out = Vec::new();
        environment.write_replay(&mut out).map(|()| out)
    })
    .await
}

pub async fn record(txn: &mut Txn, id: Id) -> Result<Vec<u8>, ApiError> {
    txn.call(id, Effort::Heavy, |environment: &mut Environment, _, _| {
        Ok(postcard::to_stdvec(&environment.record()?).expect("a record is plain data"))
    })
    .await
}

/// The caller holds the lock of its quota too, so the count changes in the same commit.
pub async fn expire(txn: &mut Txn, id: Id) -> Result<(), ApiError> {
    txn.delete(id).await?;
    // A damaged quota has been logged, and must not keep this and the rest of its round from expiring.
    drop(quota::release(txn, id).await);
    Ok(())
}
