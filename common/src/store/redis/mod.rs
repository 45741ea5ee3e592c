//! The store on Redis. Every call is one Lua script: see `docs/storage.md` for the keys.

mod commit;
mod connection;
mod durability;
mod link;
mod location;
mod scripts;
mod sentinel;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use redis::{Script, ScriptInvocation};

use self::commit::Committer;
use self::link::Link;
use self::location::{Location, Route};
use self::sentinel::Primary;
use super::checks::{check_partition_count, gapless, stored_id};
use super::{
    Checkpoint, Cluster, FORMAT_VERSION, Lease, Member, Owner, PartitionNumber, Position, Store, StoreError,
    StoreResult, Tail, Usage, Write,
};
use crate::api::Id;

/// Short, so that a shard can try again before its membership lapses.
const HEARTBEAT_LIMIT: Duration = Duration::from_secs(1);
const CALL_LIMIT: Duration = Duration::from_secs(3);
/// A tail's size is not known until it has come.
const TAIL_LIMIT: Duration = Duration::from_secs(15);
/// The least speed that a working Redis is assumed to have.
const BYTES_PER_SECOND: f64 = 8e6;
/// What a snapshot that is asked for counts as.
const SNAPSHOT_BYTES: usize = 4096;
/// What each entry of a checkpoint counts as, beyond its snapshot.
const ENTRY_BYTES: usize = 256;

/// Members as JSON, and each valid lease with its owner's address.
type ClusterReply = (Vec<String>, Vec<(PartitionNumber, String, String)>);

pub struct RedisStore {
    partitions: u16,
    /// Members and leases, which must not queue behind large values.
    control: Link,
    commits: Committer,
    bulk: Link,
}

impl RedisStore {
    /// Tries once. `partitions` counts only when Redis holds no store yet.
    pub async fn connect(url: &str, partitions: u16) -> StoreResult<Self> {
        check_partition_count(partitions)?;
        Self::open(url, partitions).await
    }

    /// For looking at a store. It makes none, since that would fix the partition count.
    pub async fn attach(url: &str) -> StoreResult<Self> {
        Self::open(url, 0).await
    }

    async fn open(url: &str, partitions: u16) -> StoreResult<Self> {
        let Location { login, route } = Location::parse(url)?;
        // This fails only when a provider is installed already.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let primary = match route {
            Route::Direct(address) => Primary::fixed(address),
            Route::Sentinels { addresses, name, login } => sentinel::follow(addresses, &name, &login).await?,
        };
        let link = || Link::new(primary.clone(), login.clone());

        let control = link();
        let partitions = control.read(&scripts::OPEN.arg((FORMAT_VERSION, partitions)), CALL_LIMIT).await?;
        check_partition_count(partitions)?;
        durability::warn_of_risks(control.connection(CALL_LIMIT).await?).await;
        Ok(Self { partitions, control, commits: Committer::new(link()), bulk: link() })
    }

    /// Starts a script that first checks the store's format and partition count.
    fn checked(&self, script: &'static Script) -> ScriptInvocation<'static> {
        script.arg((FORMAT_VERSION, self.partitions))
    }

    fn read_cluster(&self, (members, leases): ClusterReply) -> StoreResult<Cluster> {
        let members = members.iter().map(|json| serde_json::from_str(json).map_err(|_| unreadable("member")));
        let mut members: Vec<Member> = members.collect::<StoreResult<_>>()?;
        members.sort_by(|left, right| left.address.cmp(&right.address));

        let mut owners = vec![None; self.partitions.into()];
        for (partition, lease, address) in leases {
            let owner = owners.get_mut(usize::from(partition)).ok_or_else(|| unreadable("lease"))?;
            *owner = Some(Owner { address, lease: read_lease(partition, &lease)? });
        }
        Ok(Cluster { members, owners })
    }
}

#[async_trait]
impl Store for RedisStore {
    fn partitions(&self) -> u16 {
        self.partitions
    }

    async fn cluster(&self) -> StoreResult<Cluster> {
        self.read_cluster(self.control.read(&self.checked(&scripts::CLUSTER), HEARTBEAT_LIMIT).await?)
    }

    async fn heartbeat(&self, member: &Member, ttl: Duration) -> StoreResult<Cluster> {
        let description = serde_json::to_string(member).expect("a member is plain data");
        let mut script = self.checked(&scripts::HEARTBEAT);
        script.arg((&member.address, description, ttl.as_millis().to_string()));
        self.read_cluster(self.control.write(&script, HEARTBEAT_LIMIT).await?)
    }

    async fn leave(&self, address: &str) -> StoreResult<()> {
        self.control.write(self.checked(&scripts::LEAVE).arg(address), CALL_LIMIT).await
    }

    async fn acquire(&self, address: &str, partitions: &[PartitionNumber]) -> StoreResult<Vec<Lease>> {
        let mut script = self.checked(&scripts::ACQUIRE);
        script.arg(address);
        let mut seen = BTreeSet::new();
        for partition in
            partitions.iter().filter(|number| **number < self.partitions && seen.insert(**number))
        {
            script.arg((partition, rand::random::<u64>()));
        }
        let taken: Vec<(PartitionNumber, String)> = self.control.write(&script, CALL_LIMIT).await?;
        taken.iter().map(|(partition, lease)| read_lease(*partition, lease)).collect()
    }

    async fn release(&self, lease: Lease) -> StoreResult<()> {
        self.control.write(&scripts::RELEASE.arg(lease_arguments(lease)), CALL_LIMIT).await
    }

    async fn commit(&self, writes: &[Write], patience: Duration) -> StoreResult<Vec<Position>> {
        self.commits.commit(writes, patience).await
    }

    async fn tail(&self, lease: Lease) -> StoreResult<Tail> {
        let (trimmed, head, records, usage): (Position, Position, Vec<Vec<u8>>, Usage) =
            self.bulk.read(&scripts::TAIL.arg(lease_arguments(lease)), TAIL_LIMIT).await?;
        let records = records.into_iter().map(Bytes::from).collect();
        gapless(lease.partition, head, Tail { trimmed, records, usage })
    }

    async fn load(&self, lease: Lease, ids: &[Id]) -> StoreResult<Vec<Option<Bytes>>> {
        let mut script = scripts::LOAD.arg(lease_arguments(lease));
        add_ids(&mut script, ids);
        let found: Vec<Option<Vec<u8>>> =
            self.bulk.read(&script, limit_for(ids.len() * SNAPSHOT_BYTES)).await?;
        Ok(found.into_iter().map(|snapshot| snapshot.map(Bytes::from)).collect())
    }

    async fn checkpoint(&self, lease: Lease, checkpoint: &Checkpoint) -> StoreResult<()> {
        let Checkpoint { snapshots, timers, deleted, trim_through } = checkpoint;
        // The last word on each timer counts, and a deletion comes last.
        let timers: HashMap<_, _> =
            timers.iter().copied().chain(deleted.iter().map(|id| (*id, None))).collect();
        let cleared: Vec<Id> = timers.iter().filter(|(_, due)| due.is_none()).map(|(id, _)| *id).collect();

        let mut script = scripts::CHECKPOINT.arg(lease_arguments(lease));
        script.arg(trim_through).arg(2 * snapshots.len());
        for (id, snapshot) in snapshots {
            script.arg(&id.to_bytes()[..]).arg(&**snapshot);
        }
        script.arg(2 * (timers.len() - cleared.len()));
        for (id, due) in timers.iter().filter_map(|(id, due)| Some((id, (*due)?))) {
            script.arg(due).arg(&id.to_bytes()[..]);
        }
        add_ids(script.arg(cleared.len()), &cleared);
        add_ids(script.arg(deleted.len()), deleted);

        let bytes: usize = snapshots.iter().map(|(_, snapshot)| snapshot.len()).sum();
        self.bulk.write(&script, limit_for(bytes + (snapshots.len() + timers.len()) * ENTRY_BYTES)).await
    }

    async fn due(&self, leases: &[Lease], now_ms: u64, limit: usize) -> StoreResult<Vec<Vec<Id>>> {
        let mut script = scripts::DUE.arg((now_ms, i64::try_from(limit).unwrap_or(i64::MAX)));
        for lease in leases {
            script.arg(lease_arguments(*lease));
        }
        let lists: Vec<Vec<Vec<u8>>> = self.bulk.read(&script, CALL_LIMIT).await?;
        Ok(lists.iter().map(|ids| ids.iter().filter_map(|id| stored_id(id)).collect()).collect())
    }
}

fn limit_for(bytes: usize) -> Duration {
    CALL_LIMIT + Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND)
}

fn add_ids(script: &mut ScriptInvocation<'_>, ids: &[Id]) {
    for id in ids {
        script.arg(&id.to_bytes()[..]);
    }
}

/// Scripts compare leases as text, since Lua's numbers would round a token.
fn lease_arguments(lease: Lease) -> (PartitionNumber, String) {
    (lease.partition, format!("{}:{}", lease.epoch, lease.token))
}

fn read_lease(partition: PartitionNumber, text: &str) -> StoreResult<Lease> {
    let numbers = text.split_once(':').and_then(|(epoch, token)| epoch.parse().ok().zip(token.parse().ok()));
    numbers.map(|(epoch, token)| Lease { partition, epoch, token }).ok_or_else(|| unreadable("lease"))
}

fn unreadable(what: &str) -> StoreError {
    StoreError::Unusable(format!("Redis holds a {what} that simulate did not write"))
}
