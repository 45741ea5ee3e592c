//! What a shard remembers of a partition under one lease. It holds committed state only.
//!
//! An id without a slot is, in the store's snapshots, exactly as it was last committed.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use simulate_common::api::Id;
use simulate_common::store::format::{self, Change, Snapshot};
use simulate_common::store::{Lease, Pool, Position, Store, StoreResult, Usage};
use simulate_games::prefetch::{prefetch, prefetch_end};

use crate::actor::Actor;
use crate::entity::room_in;

pub struct Partition {
    pub lease: Lease,
    pub memory: Mutex<Memory>,
    /// What is committed, plus what running attempts have reserved.
    usage: [AtomicI64; size_of::<Usage>() / size_of::<i64>()],
    /// The bytes of saved replies that it came with, and when.
    inherited_replies: (u64, Instant),
}

pub struct Memory {
    pub slots: FxHashMap<Id, Slot>,
    /// The ids whose slots are newer than their snapshots.
    pub dirty: Vec<Id>,
    pub applied: Applied,
    /// When the next checkpoint may start.
    pub checkpoint_at: Instant,
    /// How many more bytes of changes bring it forward.
    pub log_room: usize,
}

pub struct Slot {
    pub content: Content,
    /// How many more bytes may be appended to the image. Kept here, so that a move need not read the image.
    pub room: usize,
    pub actor: Option<Actor>,
    /// An attempt has checked it out, so it must stay.
    pub pinned: bool,
    pub dirty: bool,
    /// The time of its timer in the store, when that is known.
    pub timer: Option<Option<u64>>,
    pub used_at: Instant,
}

pub enum Content {
    Absent,
    Present(Snapshot),
    /// With the reason, and the bytes that were found, which are kept for whoever wants to mend them.
    Damaged(Box<(String, Bytes)>),
}

/// The records whose changes are in memory. Outcomes arrive in any order, and only a prefix may be trimmed.
#[derive(Default)]
pub struct Applied {
    pub through: Position,
    pub trimmed: Position,
    ahead: BTreeSet<Position>,
}

impl Applied {
    pub fn recovered(trimmed: Position, records: usize) -> Self {
        Self { through: trimmed + records as u64, trimmed, ahead: BTreeSet::new() }
    }

    pub fn add(&mut self, position: Position) {
        self.ahead.insert(position);
        while self.ahead.remove(&(self.through + 1)) {
            self.through += 1;
        }
    }
}

impl Content {
    fn from_stored(stored: Option<Bytes>) -> Self {
        let Some(bytes) = stored else { return Self::Absent };
        format::decode(&bytes)
            .map_or_else(|error| Self::Damaged(Box::new((error.to_string(), bytes))), Self::Present)
    }

    fn room(&self) -> usize {
        if let Self::Present(snapshot) = self { room_in(&snapshot.image) } else { 0 }
    }

    fn apply(&mut self, change: Change) {
        match (change, &mut *self) {
            (Change::Put { meta, image }, _) => *self = Self::Present(Snapshot { meta, image: image.into() }),
            (Change::Delete, _) => *self = Self::Absent,
            (Change::Touch { meta }, Self::Present(snapshot)) => snapshot.meta = meta,
            (Change::Append { meta, offset, bytes }, Self::Present(snapshot))
                if offset <= snapshot.image.len() =>
            {
                snapshot.meta = meta;
                snapshot.image.truncate(offset);
                snapshot.image.extend_from_slice(&bytes);
            }
            (_, Self::Damaged(_)) => {}
            _ => {
                *self =
                    Self::Damaged(Box::new(("its snapshot is missing or too old".to_owned(), Bytes::new())))
            }
        }
    }
}

impl Slot {
    fn new(content: Content, timer: Option<Option<u64>>, used_at: Instant) -> Self {
        Self { room: content.room(), content, actor: None, pinned: false, dirty: false, timer, used_at }
    }
}

impl Memory {
    /// Starts to load what [`apply`](Self::apply) will write.
    pub fn prefetch(&self, id: Id) {
        if let Some(Slot { content: Content::Present(snapshot), .. }) =
            self.slots.get(&id).inspect(|slot| prefetch(*slot))
        {
            prefetch_end(&snapshot.image);
        }
    }

    /// Applies a committed change, for a commit and for recovery alike.
    pub fn apply(&mut self, id: Id, change: Change) -> &mut Slot {
        let slot = self.slots.entry(id).or_insert_with(|| Slot::new(Content::Absent, None, Instant::now()));
        let appended = if let Change::Append { bytes, .. } = &change { Some(bytes.len()) } else { None };
        let put = if let Change::Put { image, .. } = &change { image.len() } else { 0 };
        self.log_room = self.log_room.saturating_sub(size_of::<Id>() + appended.unwrap_or(put));
        slot.content.apply(change);
        slot.room = appended.map_or_else(|| slot.content.room(), |bytes| slot.room.saturating_sub(bytes));
        if !std::mem::replace(&mut slot.dirty, true) {
            self.dirty.push(id);
        }
        slot
    }
}

impl Partition {
    pub fn new(lease: Lease, usage: Usage, applied: Applied) -> Self {
        let now = Instant::now();
        let memory = Memory {
            slots: FxHashMap::default(),
            dirty: Vec::new(),
            applied,
            checkpoint_at: now,
            log_room: 0,
        };
        let inherited_replies = (usage[Pool::ReplyBytes as usize].max(0) as u64, now);
        Self { lease, memory: Mutex::new(memory), usage: usage.map(AtomicI64::new), inherited_replies }
    }

    /// The bytes of saved replies that it came with, until they have expired.
    pub fn inherited_replies(&self, reply_ttl: Duration) -> u64 {
        let (bytes, since) = self.inherited_replies;
        if since.elapsed() < reply_ttl { bytes } else { 0 }
    }

    pub fn usage(&self, pool: Pool) -> i64 {
        self.usage[pool as usize].load(Ordering::Relaxed)
    }

    pub fn add_usage(&self, pool: Pool, amount: i64) {
        if amount != 0 {
            self.usage[pool as usize].fetch_add(amount, Ordering::Relaxed);
        }
    }

    /// Gives each id a slot. The caller holds their locks, so their snapshots cannot change meanwhile.
    pub async fn load(&self, store: &dyn Store, mut ids: Vec<Id>) -> StoreResult<()> {
        const IDS_AT_ONCE: usize = 2000;
        {
            let memory = self.memory.lock();
            ids.retain(|id| !memory.slots.contains_key(id));
        }
        for ids in ids.chunks(IDS_AT_ONCE) {
            let stored = store.load(self.lease, ids).await?;
            let (mut memory, now) = (self.memory.lock(), Instant::now());
            for (id, stored) in ids.iter().zip(stored) {
                let content = Content::from_stored(stored);
                let timer =
                    if let Content::Present(found) = &content { Some(found.meta.expires_at) } else { None };
                memory.slots.entry(*id).or_insert_with(|| Slot::new(content, timer, now));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_whose_outcome_is_late_holds_trimming_back() {
        let mut applied = Applied::recovered(4, 2);
        applied.add(9);
        applied.add(8);
        assert_eq!(applied.through, 6);
        applied.add(7);
        assert_eq!(applied.through, 9);
    }
}
