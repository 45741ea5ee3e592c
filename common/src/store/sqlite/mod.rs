//! The embedded store: SQLite in a folder that one process holds.

mod backup;
mod database;
mod roster;
mod tables;
mod worker;

use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::mpsc;

pub use self::backup::back_up;
use self::database::Database;
use self::roster::Roster;
use self::worker::{Commit, Job, Worker};
use super::checks::{check_partition_count, gapless};
use super::{
    Checkpoint, Cluster, Lease, Member, PartitionNumber, Position, Store, StoreError, StoreResult, Tail,
    Write,
};
use crate::api::Id;

/// Only a failing disk takes this long.
const CALL_LIMIT: Duration = Duration::from_secs(30);
/// A commit gets this long, however little patience its caller has.
const SHORTEST_COMMIT_LIMIT: Duration = Duration::from_secs(3);

pub struct SqliteStore {
    partitions: u16,
    roster: Arc<Mutex<Roster>>,
    jobs: mpsc::Sender<Job>,
    /// After `jobs`, whose closing ends the thread.
    _thread: Joined,
}

/// Waits for the worker when dropped, so that the folder is free once the store is gone.
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        // A panic in the worker has been printed already.
        let _ = self.0.take().map(JoinHandle::join);
    }
}

impl SqliteStore {
    /// Blocks. `partitions` counts only when the folder holds no store yet.
    pub fn open(folder: &Path, partitions: u16) -> StoreResult<Self> {
        check_partition_count(partitions)?;
        let (database, partitions) = Database::open(folder, partitions)?;
        let roster = Arc::new(Mutex::new(Roster::new(partitions)));
        let worker = Worker { database, roster: roster.clone() };
        let (jobs, queue) = mpsc::channel(worker::QUEUE_LENGTH);
        let thread = thread::Builder::new()
            .name("store".into())
            .spawn(move || worker.run(queue))
            .map_err(|error| StoreError::Unusable(format!("cannot start the store's thread: {error}")))?;
        Ok(Self { partitions, roster, jobs, _thread: Joined(Some(thread)) })
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Worker) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        worker::call(&self.jobs, CALL_LIMIT, |reply| {
            Job::Other(Box::new(move |worker| {
                if reply.start() {
                    reply.send(work(worker));
                }
            }))
        })
        .await
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Worker) -> StoreResult<T> + Send + 'static,
    ) -> StoreResult<T> {
        self.run(work).await.map_err(StoreError::of_read)
    }
}

#[async_trait]
impl Store for SqliteStore {
    fn partitions(&self) -> u16 {
        self.partitions
    }

    async fn cluster(&self) -> StoreResult<Cluster> {
        Ok(self.roster.lock().cluster())
    }

    async fn heartbeat(&self, member: &Member, ttl: Duration) -> StoreResult<Cluster> {
        Ok(self.roster.lock().heartbeat(member, ttl))
    }

    async fn leave(&self, address: &str) -> StoreResult<()> {
        self.roster.lock().leave(address);
        Ok(())
    }

    async fn acquire(&self, address: &str, partitions: &[PartitionNumber]) -> StoreResult<Vec<Lease>> {
        Ok(self.roster.lock().acquire(address, partitions))
    }

    async fn release(&self, lease: Lease) -> StoreResult<()> {
        self.roster.lock().release(lease)
    }

    async fn commit(&self, writes: &[Write], patience: Duration) -> StoreResult<Vec<Position>> {
        if writes.iter().all(|write| write.record.is_empty()) {
            let roster = self.roster.lock();
            return writes.iter().map(|write| roster.check(write.lease).map(|()| 0)).collect();
        }
        let job = |reply| Job::Commit(Commit { writes: writes.to_vec(), reply });
        worker::call(&self.jobs, patience.max(SHORTEST_COMMIT_LIMIT), job).await
    }

    async fn tail(&self, lease: Lease) -> StoreResult<Tail> {
        self.read(move |worker| {
            worker.roster.lock().check(lease)?;
            let (head, tail) = worker.database.read(|sql| tables::tail(sql, lease.partition))?;
            gapless(lease.partition, head, tail)
        })
        .await
    }

    async fn load(&self, lease: Lease, ids: &[Id]) -> StoreResult<Vec<Option<Bytes>>> {
        let ids = ids.to_vec();
        self.read(move |worker| {
            worker.roster.lock().check(lease)?;
            worker.database.read(|sql| tables::load(sql, lease.partition, &ids))
        })
        .await
    }

    async fn checkpoint(&self, lease: Lease, checkpoint: &Checkpoint) -> StoreResult<()> {
        let checkpoint = checkpoint.clone();
        self.run(move |worker| {
            worker.roster.lock().check(lease)?;
            worker.database.write(false, |sql| tables::checkpoint(sql, lease.partition, &checkpoint))
        })
        .await
    }

    async fn due(&self, leases: &[Lease], now_ms: u64, limit: usize) -> StoreResult<Vec<Vec<Id>>> {
        let leases = leases.to_vec();
        self.read(move |Worker { database, roster }| {
            database.read(|sql| {
                let due = |lease: &Lease| {
                    let is_current = roster.lock().check(*lease).is_ok();
                    if is_current { tables::due(sql, lease.partition, now_ms, limit) } else { Ok(Vec::new()) }
                };
                leases.iter().map(due).collect()
            })
        })
        .await
    }
}
