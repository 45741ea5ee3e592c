//! A shard's shared state: which partitions it has, and what it runs them with.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use parking_lot::RwLock;
use simulate_common::store::{self, Lease, PartitionNumber, Store};
use simulate_proto::Refusal;
use simulate_proto::refusal::Reason;
use tokio::sync::{Notify, Semaphore};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::actor::Census;
use crate::arena::Arena;
use crate::lanes::Lanes;
use crate::locks::Locks;
use crate::partition::Partition;
use crate::pool::Pool;
use crate::settings::ShardSettings;
use crate::{expiry, ownership, snapshots, telemetry};

pub struct Shard {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) settings: ShardSettings,
    pub(crate) address: String,
    /// One for each partition of the cluster.
    pub(crate) places: RwLock<Vec<Place>>,
    pub(crate) locks: Arc<Locks>,
    pub(crate) lanes: Lanes,
    pub(crate) pool: Pool,
    /// Playouts have their own, so that they cannot keep shorter work waiting.
    pub(crate) search_pool: Pool,
    pub(crate) admission: Arc<Semaphore>,
    pub(crate) arena: Arena,
    pub(crate) actors: Census,
    pub(crate) too_many_actors: Notify,
    /// Brings the next heartbeat forward.
    pub(crate) lost_a_lease: Notify,
}

#[derive(Default)]
pub enum Place {
    #[default]
    Empty,
    Recovering(Lease),
    Serving(Arc<Partition>),
    Damaged {
        lease: Lease,
        reason: String,
        since: Instant,
    },
    /// Being handed over: running attempts may finish, and no more start.
    Leaving(Lease),
}

impl Place {
    pub fn lease(&self) -> Option<Lease> {
        match self {
            Self::Empty => None,
            Self::Serving(partition) => Some(partition.lease),
            Self::Recovering(lease) | Self::Damaged { lease, .. } | Self::Leaving(lease) => Some(*lease),
        }
    }

    fn serving(&self) -> Option<&Arc<Partition>> {
        if let Self::Serving(partition) = self { Some(partition) } else { None }
    }
}

impl Shard {
    /// `address` is where gateways reach this shard, and its name in the store.
    pub fn new(store: Arc<dyn Store>, address: String, settings: ShardSettings) -> Arc<Self> {
        let lanes = Lanes::start();
        Arc::new(Self {
            places: RwLock::new((0..store.partitions()).map(|_| Place::Empty).collect()),
            admission: Arc::new(Semaphore::new(settings.max_attempts.min(Semaphore::MAX_PERMITS))),
            locks: Arc::default(),
            pool: Pool::new(lanes.count()),
            search_pool: Pool::new(lanes.count()),
            lanes,
            arena: Arena::default(),
            actors: Census::default(),
            too_many_actors: Notify::new(),
            lost_a_lease: Notify::new(),
            store,
            settings,
            address,
        })
    }

    /// Takes a share of the partitions and looks after them. After `shutdown` it hands them over and returns.
    /// It fails when the store can never serve it, or when one of its own tasks has died.
    pub async fn run(self: Arc<Self>, shutdown: CancellationToken) -> Result<(), String> {
        telemetry::watch(&self);
        let mut chores = JoinSet::new();
        chores.spawn(snapshots::keep_snapshots(self.clone()));
        chores.spawn(snapshots::cap_actors(self.clone()));
        chores.spawn(expiry::expire_idle(self.clone()));
        tokio::select! {
            ended = ownership::keep_leases(self, shutdown) => ended,
            Some(ended) = chores.join_next() => Err(format!("a background task ended: {ended:?}")),
        }
    }

    pub(crate) fn partition(&self, number: PartitionNumber) -> Result<Arc<Partition>, Refusal> {
        match &self.places.read()[usize::from(number)] {
            Place::Serving(partition) => Ok(partition.clone()),
            Place::Damaged { reason, .. } => Err(Reason::Unavailable.because(reason)),
            _ => Err(Reason::NotMine.because(format!("partition {number} is moving between shards"))),
        }
    }

    pub(crate) fn serving(&self) -> Vec<Arc<Partition>> {
        self.places.read().iter().filter_map(Place::serving).cloned().collect()
    }

    /// The most that `pool` may hold. Replies that came with a takeover are extra, or they would refuse every new key.
    pub(crate) fn room(&self, pool: store::Pool) -> u64 {
        let own = self.settings.capacity(pool).0;
        if pool != store::Pool::ReplyBytes {
            return own;
        }
        let inherited = |partition: &Arc<Partition>| partition.inherited_replies(self.settings.reply_ttl);
        own.saturating_add(self.places.read().iter().filter_map(Place::serving).map(inherited).sum())
    }

    pub(crate) fn usage(&self, pool: store::Pool) -> u64 {
        self.places.read().iter().filter_map(Place::serving).map(|p| p.usage(pool)).sum::<i64>().max(0) as u64
    }

    /// Replaces a place that still has `lease`, and returns what was there.
    pub(crate) fn replace(&self, lease: Lease, with: Place) -> Option<Place> {
        let place = &mut self.places.write()[usize::from(lease.partition)];
        (place.lease() == Some(lease)).then(|| std::mem::replace(place, with))
    }

    /// The answer to every doubt: forget the partition. Leasing it again fences off any write that is still on its
    /// way, and the log then tells what was committed.
    pub(crate) fn lose(&self, lease: Lease, why: &str) {
        if self.replace(lease, Place::Empty).is_some() {
            tracing::warn!(partition = lease.partition, "dropping a partition: {why}");
            self.lost_a_lease.notify_one();
        }
    }
}

pub fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
