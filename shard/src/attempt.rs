//! One try at one request on one shard: from taking the locks, through handing out records, to learning their fate.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use rustc_hash::FxHashMap;
use simulate_common::api::{ApiError, Code, Format, Id, Kind, LockKey};
use simulate_common::store::format::{self, Change};
use simulate_common::store::{PartitionNumber, Position, StoreError, Usage, Write};
use simulate_games::Seed;
use simulate_proto::Refusal;
use simulate_proto::refusal::Reason;

use crate::checkout::Checkout;
use crate::locks::Guard;
use crate::partition::Partition;
use crate::shard::{Shard, now_ms};
use crate::telemetry::{self, StepTally};
use crate::txn::{Context, Txn};

/// For the shard's own work: how long it may run, and how long it waits to learn of a commit.
const OWN_WORK_LIMIT: Duration = Duration::from_secs(5);

/// The locks of an attempt, and the partitions that they were in when it got them.
pub struct Scope {
    locks: Guard,
    partitions: FxHashMap<PartitionNumber, Arc<Partition>>,
    partition_count: u16,
}

impl Scope {
    pub fn partition(&self, id: Id) -> &Arc<Partition> {
        debug_assert!(
            self.locks.holds(id.lock_key()),
            "an operation used an id that its attempt has not locked"
        );
        &self.partitions[&id.partition(self.partition_count)]
    }
}

/// Dropping it undoes its work, and then frees its locks.
pub struct Attempt {
    shard: Arc<Shard>,
    checkouts: Vec<Checkout>,
    /// The records that have been handed out, whose fate is not known yet.
    offered: Vec<Offer>,
    played: StepTally,
    scope: Arc<Scope>,
}

struct Offer {
    partition: Arc<Partition>,
    /// Each with the place of its checkout.
    changes: Vec<(usize, Change)>,
    usage: Usage,
}

impl Attempt {
    pub async fn begin(shard: &Arc<Shard>, keys: Vec<LockKey>, wait: Duration) -> Result<Self, Refusal> {
        let contended =
            || Reason::Contended.because("other requests kept the same matches busy for too long");
        let locks = telemetry::lock_wait(shard.locks.acquire(keys, wait)).await.ok_or_else(contended)?;
        // Only now: the last holder of these locks may have left a partition in doubt.
        let (mut partitions, partition_count) = (FxHashMap::default(), shard.store.partitions());
        for number in locks.keys().iter().map(|key| Id::partition_of(*key, partition_count)) {
            if let std::collections::hash_map::Entry::Vacant(entry) = partitions.entry(number) {
                entry.insert(shard.partition(number)?);
            }
        }
        let scope = Arc::new(Scope { locks, partitions, partition_count });
        Ok(Self {
            shard: shard.clone(),
            checkouts: Vec::new(),
            offered: Vec::new(),
            played: StepTally::default(),
            scope,
        })
    }

    pub fn context(&self, format: Format, entropy: Seed, time_limit: Duration) -> Arc<Context> {
        let shard = self.shard.clone();
        Arc::new(Context { shard, format, entropy, now_ms: now_ms(), started: Instant::now(), time_limit })
    }

    /// A transaction that carries on with this attempt's earlier work on the ids that it `owns`.
    pub fn txn(&mut self, context: &Arc<Context>, owns: impl Fn(Id) -> bool) -> Txn {
        // A gateway that asks for more work will never commit the records it was given.
        self.offered.clear();
        let mut txn = Txn::new(self.scope.clone(), context.clone());
        txn.checkouts.extend(self.checkouts.extract_if(.., |earlier| owns(earlier.id)).map(|c| (c.id, c)));
        txn
    }

    pub fn absorb(&mut self, mut txn: Txn) -> Result<(), Refusal> {
        self.checkouts.extend(std::mem::take(&mut txn.checkouts).into_values());
        self.played.absorb(txn.played);
        txn.fault.map_or(Ok(()), Err)
    }

    /// The caller knows that nothing offered so far was committed, or ever will be.
    pub fn undo(&mut self) {
        self.offered.clear();
        self.checkouts.clear();
        self.played = StepTally::default();
    }

    /// One write for each partition. From here on the attempt must be told what became of them.
    pub fn offer(&mut self) -> Vec<Write> {
        let blank = |partition: &Arc<Partition>| Offer {
            partition: partition.clone(),
            changes: Vec::new(),
            usage: Usage::default(),
        };
        let mut offers: FxHashMap<_, _> = self.scope.partitions.iter().map(|(n, p)| (*n, blank(p))).collect();
        let now_ms = now_ms();
        for (place, checkout) in self.checkouts.iter_mut().enumerate() {
            checkout.prolong(now_ms);
            let Some(change) = checkout.change() else { continue };
            let offer =
                offers.get_mut(&checkout.partition.lease.partition).expect("a checkout is within its scope");
            offer.usage[checkout.id.kind().pool() as usize] += checkout.growth();
            offer.changes.push((place, change));
        }
        self.offered = offers.into_values().collect();
        self.offered.iter().map(|offer| offer.write(&self.checkouts)).collect()
    }

    /// `positions` are those of the last offer's writes.
    pub fn committed(mut self, positions: &[Position]) {
        assert_eq!(positions.len(), self.offered.len(), "an outcome has a position for each write");
        self.played.record();
        for (offer, position) in std::mem::take(&mut self.offered).into_iter().zip(positions) {
            if offer.changes.is_empty() {
                continue;
            }
            let mut memory = offer.partition.memory.lock();
            offer.changes.iter().for_each(|(place, _)| memory.prefetch(self.checkouts[*place].id));
            for (place, change) in offer.changes {
                self.checkouts[place].commit(change, &mut memory);
            }
            memory.applied.add(*position);
        }
    }

    /// Starts work that no gateway asked for, such as expiry or a clock. End it with [`commit`](Self::commit).
    pub fn own_txn(&mut self) -> Txn {
        self.txn(&self.context(Format::SINGLE, Seed(rand::random()), OWN_WORK_LIMIT), |_| true)
    }

    pub async fn commit(mut self, txn: Txn) -> Result<(), ApiError> {
        self.absorb(txn).map_err(|refusal| Code::Unavailable.because(refusal.message))?;
        let writes = self.offer();
        match simulate_common::telemetry::commit(self.shard.store.commit(&writes, OWN_WORK_LIMIT)).await {
            Ok(positions) => self.committed(&positions),
            Err(StoreError::Unknown(reason)) => return Err(Code::OutcomeUnknown.because(reason)),
            Err(refused) => {
                self.undo();
                return Err(Code::Unavailable.because(refused.to_string()));
            }
        }
        Ok(())
    }
}

impl Offer {
    fn write(&self, checkouts: &[Checkout]) -> Write {
        let record: Vec<_> =
            self.changes.iter().map(|(place, c)| (checkouts[*place].id.to_bytes(), c)).collect();
        // Deletions write saved replies and quotas too, and a full store must not refuse those.
        let adds_data = |(place, change): &(usize, Change)| {
            matches!(change, Change::Append { .. } | Change::Put { .. })
                && !matches!(checkouts[*place].id.kind(), Kind::Reply | Kind::Quota)
        };
        Write {
            lease: self.partition.lease,
            record: if record.is_empty() { Bytes::new() } else { format::encode(&record) },
            usage: self.usage,
            grows: self.changes.iter().any(adds_data),
        }
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        // The locks are still held, so no request can read memory that the store may have left behind. Partitions
        // that were only read go too, or a gateway that woke up could commit on reads that nothing guards any more.
        for offer in &self.offered {
            self.shard.lose(offer.partition.lease, "a commit's outcome is unknown");
        }
    }
}
