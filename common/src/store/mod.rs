//! Where everything durable lives: leases, and each partition's log, snapshots and timers.
//!
//! Records and snapshots are opaque here. Every call that takes a [`Lease`] is fenced: it does nothing, and
//! answers [`StoreError::Fenced`], unless that is still the partition's lease.

mod checks;
pub mod format;
mod redis;
mod sqlite;
mod wire;

use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

pub use self::redis::RedisStore;
pub use self::sqlite::{SqliteStore, back_up};
use crate::api::Id;

/// The version of everything stored. A store, record or snapshot with a higher one is refused.
pub const FORMAT_VERSION: u8 = 1;

pub type PartitionNumber = u16;

/// A record's place in its partition's log. The first is 1, and trimming renumbers nothing.
pub type Position = u64;

/// The right to read and write one partition. Time never ends it: only a later lease, a release, or a
/// restart or failover of the store does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease {
    pub partition: PartitionNumber,
    pub epoch: u64,
    /// Drawn afresh for each lease, since a store that comes back with older data repeats epochs.
    pub token: u64,
}

/// A kind of capacity. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    Matches = 0,
    ReplyBytes = 1,
    Environments = 2,
    VectorBytes = 7,
    ArenaNotes = 3,
}

/// An amount of each [`Pool`], with room for later ones.
pub type Usage = [i64; 8];

/// A live shard, as its last heartbeat described it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    /// Where gateways reach it. This is also its name.
    pub address: String,
    pub version: String,
    /// It is handing its partitions over, and takes no more.
    pub draining: bool,
    /// It holds as many matches as it may.
    pub full: bool,
    /// Partitions that it leases but cannot read.
    pub damaged: Vec<PartitionNumber>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    /// Its shard may have died: see [`Cluster::members`].
    pub address: String,
    pub lease: Lease,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cluster {
    /// The shards whose heartbeat has not lapsed, sorted by address.
    pub members: Vec<Member>,
    /// For each partition, the lease that would pass the fence now.
    pub owners: Vec<Option<Owner>>,
}

impl Cluster {
    /// The live shard that holds a partition's lease.
    pub fn live_owner(&self, partition: PartitionNumber) -> Option<&Member> {
        let owner = self.owners.get(usize::from(partition))?.as_ref()?;
        self.members.iter().find(|member| member.address == owner.address)
    }
}

/// One partition's part in a commit.
#[derive(Clone, Debug)]
pub struct Write {
    pub lease: Lease,
    /// Empty when the partition was only read.
    pub record: Bytes,
    /// Added to the partition's usage together with the record.
    pub usage: Usage,
    /// False when the record only deletes or renews timers. A full store still takes those.
    pub grows: bool,
}

/// What a new owner starts from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tail {
    /// The position of the last record trimmed away, or 0. `records` follow it without gaps.
    pub trimmed: Position,
    pub records: Vec<Bytes>,
    pub usage: Usage,
}

/// Snapshots to write, and how much of the log they make needless. An id is in `snapshots` or `deleted`, not both.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    pub snapshots: Vec<(Id, Bytes)>,
    /// Timers to set, in epoch milliseconds, or to clear. Other timers stay.
    pub timers: Vec<(Id, Option<u64>)>,
    /// These lose their snapshot and their timer.
    pub deleted: Vec<Id>,
    /// Records up to and including this one are dropped. A position that was trimmed before does nothing.
    pub trim_through: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// Nothing was written.
    #[error("a partition has passed to another lease")]
    Fenced,
    /// Nothing was written.
    #[error("the store is full")]
    Full,
    /// Nothing was written, or ever will be by this call.
    #[error("{0}")]
    Unavailable(String),
    /// The write may have been applied, or may still be.
    #[error("{0}")]
    Unknown(String),
    /// Waiting will not help: a wrong password, a newer format, a folder in use.
    #[error("{0}")]
    Unusable(String),
}

impl StoreError {
    /// A call that writes nothing has no outcome to be unsure of.
    fn of_read(self) -> Self {
        match self {
            Self::Unknown(message) => Self::Unavailable(message),
            error => error,
        }
    }
}

pub type StoreResult<T> = Result<T, StoreError>;

/// Each write is atomic, and durable when it returns. Every call ends within a bounded time.
#[async_trait]
pub trait Store: Send + Sync + 'static {
    /// Fixed when the store was first opened.
    fn partitions(&self) -> u16;

    async fn cluster(&self) -> StoreResult<Cluster>;

    /// Keeps `member` alive for `ttl` more, on the store's clock. Bulk work never delays this call.
    async fn heartbeat(&self, member: &Member, ttl: Duration) -> StoreResult<Cluster>;

    /// Ends a membership at once.
    async fn leave(&self, address: &str) -> StoreResult<()>;

    /// Takes new leases, with higher epochs, on those of `partitions` that have no valid lease, whose owner
    /// is no longer a member, or that `address` owns already.
    async fn acquire(&self, address: &str, partitions: &[PartitionNumber]) -> StoreResult<Vec<Lease>>;

    async fn release(&self, lease: Lease) -> StoreResult<()>;

    /// Checks every lease, then appends every record. Returns a position for each write: 0 for one without
    /// a record.
    ///
    /// It is sent once. When no answer comes, the store finds out what happened, first making sure that a
    /// late copy can no longer apply, which may end one of the leases. It answers [`StoreError::Unknown`]
    /// only when it cannot learn that within `patience`, and never for a commit without records.
    async fn commit(&self, writes: &[Write], patience: Duration) -> StoreResult<Vec<Position>>;

    async fn tail(&self, lease: Lease) -> StoreResult<Tail>;

    /// The snapshot of each id, in order.
    async fn load(&self, lease: Lease, ids: &[Id]) -> StoreResult<Vec<Option<Bytes>>>;

    /// A full store takes this too, or it could never be emptied.
    async fn checkpoint(&self, lease: Lease, checkpoint: &Checkpoint) -> StoreResult<()>;

    /// For each lease, up to `limit` ids whose timers are at or before `now_ms`, earliest first. This is only
    /// a hint, so a stale lease gives an empty list.
    async fn due(&self, leases: &[Lease], now_ms: u64, limit: usize) -> StoreResult<Vec<Vec<Id>>>;
}
