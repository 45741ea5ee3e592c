//! Rebuilds a partition from the tail of its log. What the tail does not mention is loaded on demand.

use rustc_hash::FxHashSet;
use simulate_common::api::Id;
use simulate_common::store::format::{self, Change, Record};
use simulate_common::store::{Lease, Store, StoreError};

use crate::partition::{Applied, Partition};

pub enum RecoveryError {
    /// Nobody can tell which ids a bad record changed, so the whole partition depends on it.
    Damaged(String),
    Store(StoreError),
}

pub async fn recover(store: &dyn Store, lease: Lease) -> Result<Partition, RecoveryError> {
    let tail = store.tail(lease).await.map_err(|error| match error {
        StoreError::Unusable(reason) => RecoveryError::Damaged(reason),
        error => RecoveryError::Store(error),
    })?;
    let mut changes = Vec::new();
    for (position, bytes) in (tail.trimmed + 1..).zip(&tail.records) {
        let damaged = |reason: String| {
            let partition = lease.partition;
            RecoveryError::Damaged(format!("record {position} of partition {partition} is damaged: {reason}"))
        };
        for (id, change) in format::decode::<Record>(bytes).map_err(|error| damaged(error.to_string()))? {
            let unknown = || damaged("it holds a kind of thing that only a later release knows".to_owned());
            changes.push((Id::from_bytes(id).ok_or_else(unknown)?, change));
        }
    }

    let mut seen = FxHashSet::default();
    let firsts = changes.iter().filter(|(id, _)| seen.insert(*id));
    let need_snapshots =
        firsts.filter(|(_, change)| matches!(change, Change::Touch { .. } | Change::Append { .. }));
    let need_snapshots = need_snapshots.map(|(id, _)| *id).collect();

    let partition = Partition::new(lease, tail.usage, Applied::recovered(tail.trimmed, tail.records.len()));
    partition.load(store, need_snapshots).await.map_err(RecoveryError::Store)?;
    let mut memory = partition.memory.lock();
    for (id, change) in changes {
        memory.apply(id, change);
    }
    drop(memory);
    Ok(partition)
}
