//! Spreads the partitions evenly over the live shards. Timing decides only who asks for a lease: safety rests on
//! the store's fence alone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use simulate_common::store::{Cluster, Lease, Member, PartitionNumber, Pool, StoreError, StoreResult};
use tokio_util::sync::CancellationToken;

use crate::recovery::{RecoveryError, recover};
use crate::shard::{Place, Shard};
use crate::telemetry;

const HEARTBEAT: Duration = Duration::from_millis(500);
/// While partitions are on the move, or the store is away.
const QUICK_HEARTBEAT: Duration = Duration::from_millis(100);
/// Keeps a partition that fails at once from spinning the loop.
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
/// A shard that has been silent this long loses its partitions, which leaves half of 5 s for their recovery.
const MEMBERSHIP: Duration = Duration::from_millis(2500);
/// When the store itself was away, every shard looks dead until its next heartbeat.
const RETURN_GRACE: Duration = Duration::from_millis(700);
/// An attempt that outlasts this is fenced, and runs again on the new owner.
const HANDOVER_WAIT: Duration = Duration::from_secs(2);
const DRAIN_LIMIT: Duration = Duration::from_secs(10);
/// How soon a damaged partition is read again, in case it has been mended.
const DAMAGE_RETRY: Duration = Duration::from_secs(5);

pub async fn keep_leases(shard: Arc<Shard>, shutdown: CancellationToken) -> Result<(), String> {
    let mut keeper = Keeper { shard, heard_at: Instant::now(), wary_until: Instant::now() };
    let mut draining_since = None;
    let mut failing = false;
    loop {
        if shutdown.is_cancelled() {
            let since = *draining_since.get_or_insert_with(Instant::now);
            let empty = keeper.shard.places.read().iter().all(|place| place.lease().is_none());
            if empty || since.elapsed() > DRAIN_LIMIT {
                // Should this fail, the membership lapses by itself.
                drop(keeper.shard.store.leave(&keeper.shard.address).await);
                return Ok(());
            }
        }
        let beat = keeper.beat(draining_since.is_some()).await;
        let pause = if beat == Ok(true) { HEARTBEAT } else { QUICK_HEARTBEAT };
        match beat {
            Ok(_) if std::mem::take(&mut failing) => tracing::info!("the store answers again"),
            Err(StoreError::Unusable(reason)) => return Err(reason),
            Err(error) if !std::mem::replace(&mut failing, true) => {
                tracing::warn!("a heartbeat failed: {error}")
            }
            _ => {}
        }
        tokio::time::sleep(SHORTEST_PAUSE).await;
        tokio::select! {
        () = tokio::time::sleep(pause - SHORTEST_PAUSE) => {}
        () = keeper.shard.lost_a_lease.notified() => {}
        () = shutdown.cancelled(), if draining_since.is_none() => {}
        }
    }
}

struct Keeper {
    shard: Arc<Shard>,
    heard_at: Instant,
    wary_until: Instant,
}

impl Keeper {
    /// True when this shard has its share, and no partition waits for an owner.
    async fn beat(&mut self, draining: bool) -> StoreResult<bool> {
        let shard = self.shard.clone();
        let cluster = shard.store.heartbeat(&self.describe(draining), MEMBERSHIP).await?;
        if std::mem::replace(&mut self.heard_at, Instant::now()).elapsed() > MEMBERSHIP / 2 {
            self.wary_until = self.heard_at + RETURN_GRACE;
        }

        let (mut held, mut wanted) = (Vec::new(), Vec::new());
        for (number, owner) in (0..).zip(&cluster.owners) {
            let ours = owner.as_ref().filter(|owner| owner.address == shard.address).map(|owner| owner.lease);
            match self.standing(number) {
                Standing::Leaving => {}
                Standing::Holding(lease) if ours == Some(lease) => held.push(lease),
                Standing::Holding(lease) => {
                    shard.lose(lease, "its lease has ended");
                    wanted.extend((owner.is_none() || ours.is_some()).then_some(number));
                }
                Standing::Nothing => wanted.extend(ours.map(|_| number)),
            }
        }

        let share = Share::of(&cluster, &shard.address);
        let settled = !draining && held.len() == share.quota && share.free.is_empty();
        for lease in held.split_off(share.quota.min(held.len())) {
            self.hand_over(lease);
        }
        if self.heard_at >= self.wary_until {
            let missing = share.quota.saturating_sub(held.len() + wanted.len());
            let more: Vec<_> =
                share.free.into_iter().filter(|free| !wanted.contains(free)).take(missing).collect();
            wanted.extend(more);
        }
        if !wanted.is_empty() && !draining {
            let leases = shard.store.acquire(&shard.address, &wanted).await?;
            tracing::info!(partitions = leases.len(), "took leases");
            for lease in leases {
                telemetry::took_over(&shard, cluster.owners[usize::from(lease.partition)].as_ref());
                self.take_over(lease);
            }
        }
        Ok(settled)
    }

    fn describe(&self, draining: bool) -> Member {
        let full = self.shard.usage(Pool::Matches) >= self.shard.settings.max_matches;
        let places = self.shard.places.read();
        let damaged = (0..).zip(places.iter()).filter(|(_, place)| matches!(place, Place::Damaged { .. }));
        let damaged = damaged.map(|(number, _)| number).collect();
        let (address, version) = (self.shard.address.clone(), env!("CARGO_PKG_VERSION").to_owned());
        Member { address, version, draining, full, damaged }
    }

    fn standing(&self, number: PartitionNumber) -> Standing {
        match &mut self.shard.places.write()[usize::from(number)] {
            Place::Leaving(_) => Standing::Leaving,
            Place::Damaged { lease, since, .. } if since.elapsed() > DAMAGE_RETRY => {
                *since = Instant::now();
                tokio::spawn(read_partition(self.shard.clone(), *lease));
                Standing::Holding(*lease)
            }
            place => place.lease().map_or(Standing::Nothing, Standing::Holding),
        }
    }

    fn take_over(&self, lease: Lease) {
        self.shard.places.write()[usize::from(lease.partition)] = Place::Recovering(lease);
        tokio::spawn(read_partition(self.shard.clone(), lease));
    }

    fn hand_over(&self, lease: Lease) {
        let shard = self.shard.clone();
        let Some(place) = shard.replace(lease, Place::Leaving(lease)) else { return };
        tokio::spawn(async move {
            let since = Instant::now();
            // Each running attempt holds a reference.
            while matches!(&place, Place::Serving(partition) if Arc::strong_count(partition) > 1)
                && since.elapsed() < HANDOVER_WAIT
            {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
            // After a failure the next heartbeat finds the lease still ours, and starts over.
            drop(shard.store.release(lease).await);
            shard.replace(lease, Place::Empty);
        });
    }
}

enum Standing {
    Nothing,
    Holding(Lease),
    Leaving,
}

async fn read_partition(shard: Arc<Shard>, lease: Lease) {
    let place = match recover(&*shard.store, lease).await {
        Ok(partition) => Place::Serving(Arc::new(partition)),
        Err(RecoveryError::Store(error)) => {
            return shard.lose(lease, &format!("its log cannot be read: {error}"));
        }
        Err(RecoveryError::Damaged(reason)) => {
            tracing::error!("{reason}");
            Place::Damaged { lease, reason, since: Instant::now() }
        }
    };
    // A slower reading must not replace memory that has moved on, nor undo a handover.
    let current = &mut shard.places.write()[usize::from(lease.partition)];
    if matches!(current, Place::Recovering(_) | Place::Damaged { .. }) && current.lease() == Some(lease) {
        *current = place;
    }
}

/// One shard's part in an even spread.
#[derive(Debug, PartialEq)]
struct Share {
    quota: usize,
    /// The partitions without a live owner, starting with those that no other shard is about to ask for.
    free: Vec<PartitionNumber>,
}

impl Share {
    fn of(cluster: &Cluster, address: &str) -> Self {
        let takers: Vec<_> = cluster.members.iter().filter(|member| !member.draining).collect();
        let Some(rank) = takers.iter().position(|member| member.address == address) else {
            return Self { quota: 0, free: Vec::new() };
        };
        let partitions = cluster.owners.len();
        let quota = |rank: usize| partitions / takers.len() + usize::from(rank < partitions % takers.len());
        let owned =
            |member: &Member| cluster.owners.iter().flatten().filter(|o| o.address == member.address).count();
        let asked_by_others: usize =
            (0..rank).map(|rank| quota(rank).saturating_sub(owned(takers[rank]))).sum();

        let mut free: Vec<_> =
            (0..partitions as u16).filter(|number| cluster.live_owner(*number).is_none()).collect();
        let first = asked_by_others.min(free.len());
        free.rotate_left(first);
        Self { quota: quota(rank), free }
    }
}

#[cfg(test)]
mod tests {
    use simulate_common::store::Owner;

    use super::*;

    fn cluster(members: &[&str], owners: &str) -> Cluster {
        let member = |address: &&str| Member { address: address.to_string(), ..Member::default() };
        let owner = |(partition, name): (u16, char)| {
            Some(Owner { address: name.to_string(), lease: Lease { partition, epoch: 1, token: 1 } })
        };
        Cluster {
            members: members.iter().map(member).collect(),
            owners: (0..).zip(owners.chars()).map(owner).collect(),
        }
    }

    #[test]
    fn survivors_ask_for_different_parts_of_a_dead_shards_share() {
        let cluster = cluster(&["a", "c"], "aabbbcc");
        assert_eq!(Share::of(&cluster, "a"), Share { quota: 4, free: vec![2, 3, 4] });
        assert_eq!(Share::of(&cluster, "c"), Share { quota: 3, free: vec![4, 2, 3] });
    }

    #[test]
    fn a_draining_shard_has_no_share() {
        let mut cluster = cluster(&["a", "b"], "aabb");
        cluster.members[0].draining = true;
        assert_eq!(Share::of(&cluster, "a").quota, 0);
        assert_eq!(Share::of(&cluster, "b"), Share { quota: 4, free: vec![] });
    }
}
