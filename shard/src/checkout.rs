//! One entity in the hands of one attempt: its actor, and what has been done to it but is not yet committed.
//! Dropping a checkout undoes all of that.

use std::sync::Arc;
use std::time::{Duration, Instant};

use simulate_common::api::Id;
use simulate_common::store::format::{Change, Meta};

use crate::actor::{Actor, Kept};
use crate::entity::{Edit, room_in};
use crate::partition::{Content, Memory, Partition};

const LEAST_SLACK_MS: u64 = 200;
const MOST_SLACK_MS: u64 = 3_600_000;

pub struct Checkout {
    pub id: Id,
    pub partition: Arc<Partition>,
    pub holder: Holder,
    /// `None` for an entity that has never been committed.
    stored: Option<Stored>,
    pub meta: Meta,
    /// In milliseconds, once this attempt has renewed its timer.
    lifetime: Option<u64>,
    edit: Edit,
    /// How many more bytes may be appended to its image.
    pub room: usize,
    /// What this checkout has added to the partition's usage in advance.
    reserved: i64,
}

#[derive(Clone, Copy)]
struct Stored {
    meta: Meta,
    image_bytes: usize,
}

pub enum Holder {
    /// Only its image exists.
    Asleep,
    Actor(Actor),
    /// Made by this attempt. It needs no actor, since nothing else can reach it.
    New(Kept),
    Deleted,
}

pub enum Missing {
    NotLoaded,
    Absent,
    Damaged(String),
}

impl Checkout {
    pub fn take(partition: &Arc<Partition>, id: Id, now: Instant) -> Result<Self, Missing> {
        let mut memory = partition.memory.lock();
        let slot = memory.slots.get_mut(&id).ok_or(Missing::NotLoaded)?;
        let snapshot = match &slot.content {
            Content::Present(snapshot) => snapshot,
            Content::Absent => return Err(Missing::Absent),
            Content::Damaged(damage) => return Err(Missing::Damaged(damage.0.clone())),
        };
        // Not before: a client that keeps asking would hide that a snapshot has been mended.
        slot.used_at = now;
        slot.pinned = true;
        Ok(Self {
            id,
            partition: partition.clone(),
            holder: slot.actor.take().map_or(Holder::Asleep, Holder::Actor),
            stored: Some(Stored { meta: snapshot.meta, image_bytes: snapshot.image.len() }),
            meta: snapshot.meta,
            lifetime: None,
            edit: Edit::Nothing,
            room: slot.room,
            reserved: 0,
        })
    }

    /// For an id that holds nothing yet.
    pub fn vacant(partition: &Arc<Partition>, id: Id) -> Self {
        let (meta, partition) = (Meta { expires_at: None, weight: 0 }, partition.clone());
        Self {
            id,
            partition,
            holder: Holder::Deleted,
            stored: None,
            meta,
            lifetime: None,
            edit: Edit::Nothing,
            room: 0,
            reserved: 0,
        }
    }

    /// For deleting what is in the store but cannot be read.
    pub fn damaged(partition: &Arc<Partition>, id: Id) -> Self {
        let mut checkout = Self::vacant(partition, id);
        checkout.stored = Some(Stored { meta: Meta { expires_at: None, weight: 1 }, image_bytes: 0 });
        checkout
    }

    pub fn committed_image(&self) -> Vec<u8> {
        match &self.partition.memory.lock().slots[&self.id].content {
            Content::Present(snapshot) => snapshot.image.clone(),
            _ => unreachable!("a slot does not change while it is checked out"),
        }
    }

    pub fn record(&mut self, edit: Edit) {
        match &edit {
            Edit::Nothing => {}
            Edit::Append(bytes) => self.room = self.room.saturating_sub(bytes.len()),
            Edit::Put(image) => self.room = room_in(image),
        }
        self.edit.then(edit);
    }

    /// Growth counts at once, so that attempts which run together cannot overfill a pool.
    pub fn set_weight(&mut self, weight: u64) {
        self.meta.weight = weight;
        let reserved = self.growth().max(0);
        self.partition
            .add_usage(self.id.kind().pool(), reserved - std::mem::replace(&mut self.reserved, reserved));
    }

    pub fn growth(&self) -> i64 {
        self.meta.weight as i64 - self.stored.map_or(0, |stored| stored.meta.weight as i64)
    }

    pub fn renew(&mut self, lifetime: Option<Duration>, now_ms: u64) {
        self.lifetime = lifetime.map(|lifetime| lifetime.as_millis() as u64);
        self.meta.expires_at = self.meta.expires_at.filter(|_| lifetime.is_some());
        self.prolong(now_ms);
    }

    /// Counts a renewal from `now_ms`, since the time that a request runs is not idle time.
    ///
    /// A timer is set a little late, so that most accesses find enough time left and write nothing for it.
    pub fn prolong(&mut self, now_ms: u64) {
        let Some(lifetime) = self.lifetime else { return };
        let earliest = now_ms + lifetime;
        let latest = earliest + (lifetime / 256).clamp(LEAST_SLACK_MS, MOST_SLACK_MS);
        let kept = self.meta.expires_at.filter(|timer| (earliest..=latest).contains(timer));
        self.meta.expires_at = kept.or(Some(latest));
    }

    /// What the log must say, if anything.
    pub fn change(&self) -> Option<Change> {
        let meta = self.meta;
        match (&self.holder, &self.edit, self.stored) {
            (Holder::New(entity), ..) => {
                entity.as_ref().map(|new| Change::Put { meta, image: new.image().into() })
            }
            (_, _, None) => None,
            (Holder::Deleted, ..) => Some(Change::Delete),
            (_, Edit::Put(image), _) => Some(Change::Put { meta, image: image.clone().into() }),
            (_, Edit::Append(bytes), Some(stored)) => {
                Some(Change::Append { meta, offset: stored.image_bytes, bytes: bytes.clone().into() })
            }
            (_, Edit::Nothing, Some(stored)) => (meta != stored.meta).then_some(Change::Touch { meta }),
        }
    }

    /// The store has taken `change`, so its partition's `memory` follows.
    pub fn commit(&mut self, change: Change, memory: &mut Memory) {
        self.partition.add_usage(self.id.kind().pool(), self.growth() - std::mem::take(&mut self.reserved));
        let slot = memory.apply(self.id, change);
        slot.pinned = false;
        if let Holder::Actor(actor) = std::mem::replace(&mut self.holder, Holder::Deleted) {
            slot.actor = Some(actor);
        }
        self.stored = None;
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        self.partition.add_usage(self.id.kind().pool(), -self.reserved);
        if self.stored.is_some()
            && let Some(slot) = self.partition.memory.lock().slots.get_mut(&self.id)
        {
            slot.pinned = false;
            // An actor that has changed its entity is stopped instead, which is the undo.
            if let (Holder::Actor(actor), Edit::Nothing) =
                (std::mem::replace(&mut self.holder, Holder::Deleted), &self.edit)
            {
                slot.actor = Some(actor);
            }
        }
    }
}
