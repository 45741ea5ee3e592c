//! Keeps storage and memory in step with what is live: writes snapshots, trims logs, and lets idle entities sleep.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::StreamExt;
use simulate_common::api::Id;
use simulate_common::store::{Checkpoint, Store, StoreResult, format};

use crate::partition::{Content, Memory, Partition};
use crate::shard::Shard;

const TICK: Duration = Duration::from_millis(250);
/// About this much of each log is left for a takeover to replay.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(3);
/// Large images are written less often, so that snapshots never cost more than this for a partition.
const SNAPSHOT_BYTES_PER_SECOND: f64 = 4e6;
/// A log that outgrows both this and its last snapshots is trimmed at once.
const LONG_LOG_BYTES: usize = 16 << 20;
/// One call to the store stays short, since commits wait behind it.
const CHUNK_IDS: usize = 2000;
const CHUNK_BYTES: usize = 2 << 20;
const PARTITIONS_AT_ONCE: usize = 4;
/// An actor sleeps after this long even when there is room for it.
const ACTOR_IDLE: Duration = Duration::from_secs(60);
/// A slot without an actor stays long enough for the request that loaded it.
const SLOT_IDLE: Duration = Duration::from_secs(1);

pub async fn keep_snapshots(shard: Arc<Shard>) {
    loop {
        tokio::time::sleep(TICK).await;
        let work =
            futures::stream::iter(shard.serving()).for_each_concurrent(PARTITIONS_AT_ONCE, |partition| {
                let shard = &shard;
                async move {
                    if !is_due(&partition.memory.lock()) {
                        return;
                    }
                    // Timers reach the store with snapshots, so a short lifetime needs them sooner.
                    let interval = CHECKPOINT_INTERVAL.min(shard.settings.match_ttl / 4);
                    match checkpoint(&*shard.store, &partition, interval).await {
                        // Only here is a clean slot known to be in the store.
                        Ok(()) => forget_idle_slots(&mut partition.memory.lock()),
                        // The write may yet land on top of a later one, unless its lease ends.
                        Err(error) => shard.lose(partition.lease, &format!("a snapshot failed: {error}")),
                    }
                }
            });
        work.await;
    }
}

fn is_due(memory: &Memory) -> bool {
    memory.log_room == 0 || memory.checkpoint_at <= Instant::now()
}

async fn checkpoint(store: &dyn Store, partition: &Partition, interval: Duration) -> StoreResult<()> {
    // Both are read at one instant: every change up to `through` is in a snapshot already, or its id is in `dirty`.
    let (mut dirty, through, trimmed) = {
        let mut memory = partition.memory.lock();
        (std::mem::take(&mut memory.dirty), memory.applied.through, memory.applied.trimmed)
    };
    let mut bytes = 0;
    let mut unfinished = !dirty.is_empty() || through > trimmed;
    while unfinished {
        let mut chunk = Checkpoint::default();
        bytes += fill(&mut chunk, &mut partition.memory.lock(), &mut dirty);
        unfinished = !dirty.is_empty();
        chunk.trim_through = if unfinished { trimmed } else { through };
        store.checkpoint(partition.lease, &chunk).await?;
    }
    let mut memory = partition.memory.lock();
    memory.applied.trimmed = through;
    memory.log_room = bytes.max(LONG_LOG_BYTES);
    memory.checkpoint_at =
        Instant::now() + interval + Duration::from_secs_f64(bytes as f64 / SNAPSHOT_BYTES_PER_SECOND);
    Ok(())
}

/// Moves ids from `dirty` into `chunk`, and returns the size of their snapshots.
fn fill(chunk: &mut Checkpoint, memory: &mut Memory, dirty: &mut Vec<Id>) -> usize {
    let mut bytes = 0;
    while bytes < CHUNK_BYTES
        && chunk.snapshots.len() + chunk.deleted.len() < CHUNK_IDS
        && let Some(id) = dirty.pop()
    {
        let slot = memory.slots.get_mut(&id).expect("a dirty slot is never forgotten");
        slot.dirty = false;
        match &slot.content {
            Content::Absent => {
                slot.timer = None;
                chunk.deleted.push(id);
            }
            Content::Present(snapshot) => {
                let timer = snapshot.meta.expires_at;
                if slot.timer.replace(timer) != Some(timer) {
                    chunk.timers.push((id, timer));
                }
                bytes += snapshot.image.len();
                chunk.snapshots.push((id, format::encode(snapshot)));
            }
            // The log is about to lose its changes, so it must go on reading as damaged.
            Content::Damaged(damage) => chunk.snapshots.push((id, damage.1.clone())),
        }
    }
    bytes
}

fn forget_idle_slots(memory: &mut Memory) {
    let now = Instant::now();
    memory.slots.retain(|_, slot| {
        let patience = if slot.actor.is_some() { ACTOR_IDLE } else { SLOT_IDLE };
        slot.pinned || slot.dirty || now.duration_since(slot.used_at) < patience
    });
    if memory.slots.capacity() > 8 * memory.slots.len() {
        memory.slots.shrink_to(2 * memory.slots.len());
    }
}

/// Stops the longest idle actors when there are too many. This needs no store, so a slow one cannot delay it.
pub async fn cap_actors(shard: Arc<Shard>) {
    loop {
        shard.too_many_actors.notified().await;
        let partitions = shard.serving();
        let mut ages = Vec::new();
        for partition in &partitions {
            let memory = partition.memory.lock();
            ages.extend(memory.slots.values().filter(|slot| slot.actor.is_some()).map(|slot| slot.used_at));
        }
        // Going well below the cap makes these scans rare.
        let excess = ages.len().saturating_sub(shard.settings.max_actors / 8 * 7);
        if excess > 0 {
            let newest_to_stop = *ages.select_nth_unstable(excess - 1).1;
            for partition in &partitions {
                let mut memory = partition.memory.lock();
                memory
                    .slots
                    .values_mut()
                    .filter(|slot| slot.used_at <= newest_to_stop)
                    .for_each(|s| s.actor = None);
            }
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}
