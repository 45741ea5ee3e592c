//! Deletes what has been idle for its lifetime. The store's timers only say where to look: each is checked again
//! under its lock, since the snapshot of a renewal may still be to come.

use std::sync::Arc;
use std::time::Duration;

use simulate_common::api::{ApiError, Code, Id};

use crate::attempt::Attempt;
use crate::kinds;
use crate::shard::{Shard, now_ms};

const INTERVAL: Duration = Duration::from_secs(1);
/// For each partition and round. A deleted id keeps its timer until the next checkpoint, so this is also about
/// the most that a partition expires in a second.
const IDS_AT_ONCE: usize = 2000;
/// Locks are taken for a few ids at a time, so that one busy id holds back few others.
const IDS_PER_COMMIT: usize = 250;
const LOCK_WAIT: Duration = Duration::from_millis(20);

pub async fn expire_idle(shard: Arc<Shard>) {
    loop {
        tokio::time::sleep(INTERVAL).await;
        let leases: Vec<_> = shard.serving().iter().map(|partition| partition.lease).collect();
        // The heartbeat reports a store that is away.
        let Ok(due) = shard.store.due(&leases, now_ms(), IDS_AT_ONCE).await else { continue };
        for ids in due.iter().flat_map(|ids| ids.chunks(IDS_PER_COMMIT)) {
            // A task of its own, so that a panic costs one round and not expiry itself.
            if let Ok(Err(error)) = tokio::spawn(expire(shard.clone(), ids.to_vec())).await {
                tracing::debug!("expiry will try again: {error}");
            }
        }
    }
}

async fn expire(shard: Arc<Shard>, ids: Vec<Id>) -> Result<(), ApiError> {
    let locks = ids.iter().copied().flat_map(kinds::expiry_locks).collect();
    let attempt = Attempt::begin(&shard, locks, LOCK_WAIT).await;
    let mut attempt = attempt.map_err(|refusal| Code::Unavailable.because(refusal.message))?;
    let mut txn = attempt.own_txn();
    txn.prefetch(ids.iter().copied()).await?;
    let mut expired = Vec::new();
    for id in ids {
        if txn.is_due(id).await? {
            kinds::expire(&mut txn, id).await?;
            expired.push(id.kind());
        }
    }
    attempt.commit(txn).await.inspect(|()| crate::telemetry::expired(&expired))
}
