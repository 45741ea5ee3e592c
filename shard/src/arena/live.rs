//! What the arena keeps in memory alone, for as long as one lease lasts: presence, waiters, and its own tasks.
//!
//! Nothing runs and nothing is stored until somebody asks about poker.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use simulate_common::api::arena::{LOBBY, table_id};
use simulate_common::api::{ApiError, Code, Id};
use simulate_common::store::Lease;
use simulate_games::arena::{
    AgentId, Lobby, LobbyChange, Millis, News, Place, Rules, Table, TableId, TableList, Time,
};
use simulate_proto::Refusal;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::driver::{self, Driver};
use super::entities::ratings_id;
use super::found;
use super::pulse::{self, Pulse};
use crate::attempt::Attempt;
use crate::entity::Journal;
use crate::shard::{Shard, now_ms};
use crate::txn::{Effort, Txn};

const LOCK_WAIT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Arena(Mutex<Option<Arc<Live>>>);

impl Arena {
    pub(super) fn running(&self) -> Option<Arc<Live>> {
        self.0.lock().clone().filter(|live| !live.ended.is_cancelled())
    }
}

pub struct Live {
    pub shard: Arc<Shard>,
    lease: Lease,
    pub service_id: String,
    pub rules: Rules,
    pub ended: CancellationToken,
    pub pulse: Pulse,
    pub visits: Mutex<HashMap<AgentId, Visit>>,
    pub drivers: Mutex<HashMap<TableId, Arc<Driver>>>,
    /// As of the lobby's last tick, for the gauges.
    pub occupancy: Mutex<Option<TableList>>,
}

/// An agent of the lobby.
pub struct Visit {
    pub seen_at: Millis,
    /// Noted under the lobby's lock, so that its later requests need not take that.
    pub table: Option<TableId>,
    /// Rung when its observation may have changed.
    pub bell: watch::Sender<()>,
}

impl Default for Visit {
    fn default() -> Self {
        Self { seen_at: now_ms(), table: None, bell: watch::Sender::new(()) }
    }
}

impl Live {
    /// Starts the arena if it is not running under the partition's present lease.
    pub fn wake(shard: &Arc<Shard>) -> Result<Arc<Self>, Refusal> {
        let mut current = shard.arena.0.lock();
        let lease = shard.partition(LOBBY.partition(shard.store.partitions()))?.lease;
        if let Some(live) = current.as_ref().filter(|live| live.lease == lease) {
            return Ok(live.clone());
        }
        let live = Arc::new(Self {
            shard: shard.clone(),
            lease,
            service_id: format!("{:016x}", rand::random::<u64>()),
            rules: shard.settings.arena.rules(),
            ended: CancellationToken::new(),
            pulse: Pulse::default(),
            visits: Mutex::default(),
            drivers: Mutex::default(),
            occupancy: Mutex::default(),
        });
        if let Some(earlier) = current.replace(live.clone()) {
            earlier.ended.cancel();
        }
        live.spawn(pulse::beat(live.clone()));
        live.spawn(driver::drive_lobby(live.clone()));
        Ok(live)
    }

    /// Runs a task beside the arena's actors.
    pub fn spawn<R: Send + 'static>(&self, work: impl Future<Output = R> + Send + 'static) -> JoinHandle<R> {
        self.shard.lanes.spawn(self.shard.lanes.of(self.lease.partition), work)
    }

    /// False for ever once the lease has ended.
    pub fn goes_on(&self) -> bool {
        if !self.shard.partition(self.lease.partition).is_ok_and(|partition| partition.lease == self.lease) {
            self.ended.cancel();
        }
        !self.ended.is_cancelled()
    }

    pub fn time(&self) -> Time {
        self.pulse.time()
    }

    /// Takes the locks of `ids`. Dropping the two undoes whatever was done under them.
    pub async fn lock(&self, ids: &[Id]) -> Result<(Attempt, Txn), ApiError> {
        let attempt =
            Attempt::begin(&self.shard, ids.iter().map(|id| id.lock_key()).collect(), LOCK_WAIT).await;
        match (self.goes_on(), attempt) {
            (true, Ok(mut attempt)) => {
                let txn = attempt.own_txn();
                Ok((attempt, txn))
            }
            _ => Err(Code::Unavailable.because("the arena is busy, or is moving between shards")),
        }
    }

    /// Runs `job` on the lobby, saves what it changes, and wakes whoever that concerns.
    pub async fn in_lobby<R: Send + 'static>(
        self: &Arc<Self>,
        txn: &mut Txn,
        job: impl FnOnce(&mut Lobby, &Live) -> R + Send + 'static,
    ) -> Result<R, ApiError> {
        Self::furnish(txn).await?;
        let live = self.clone();
        let done = txn.call(*LOBBY, Effort::Light, move |lobby: &mut Lobby, journal, _| {
            let result = job(lobby, &live);
            let news = lobby.take_news();
            news.changes.iter().for_each(|change| journal.append(change));
            Ok((result, news))
        });
        let (result, news) = done.await?;
        self.announce(news);
        Ok(result)
    }

    /// Makes the lobby and the ratings, the first time that their lock is used.
    pub async fn furnish(txn: &mut Txn) -> Result<(), ApiError> {
        if !txn.exists(*LOBBY).await? {
            txn.create(*LOBBY, Lobby::default())?;
            txn.create(ratings_id(), simulate_games::arena::Ratings::default())?;
        }
        Ok(())
    }

    /// Runs `job` on a table, and wakes its agents if the hand has moved on. `None` when there is no such table.
    pub async fn at_table<R: Send + 'static>(
        self: &Arc<Self>,
        txn: &mut Txn,
        id: TableId,
        job: impl FnOnce(&mut Table, &mut Journal<Table>, &Live) -> R + Send + 'static,
    ) -> Result<Option<R>, ApiError> {
        let live = self.clone();
        let done = txn.call(table_id(id), Effort::Light, move |table: &mut Table, journal, _| {
            let before = table.turn();
            let result = job(table, journal, &live);
            if table.turn() != before {
                let visits = live.visits.lock();
                table.agents().filter_map(|agent| visits.get(&agent)).for_each(Visit::ring);
            }
            Ok(result)
        });
        found(done.await)
    }

    fn announce(self: &Arc<Self>, news: News) {
        for change in news.changes {
            let mut visits = self.visits.lock();
            match change {
                LobbyChange::Joined(agent) => drop(visits.insert(agent.id, Visit::default())),
                LobbyChange::Moved(agent, place) => {
                    let Some(visit) = visits.get_mut(&agent) else { continue };
                    // A seat allows less silence than a ticket, so it counts from the deal.
                    if matches!(place, Place::Seated { dealt_in: true, .. }) {
                        visit.seen_at = now_ms();
                    }
                    visit.ring();
                }
                // Dropping a bell rings it.
                LobbyChange::Removed(agent) => drop(visits.remove(&agent)),
                _ => {}
            }
        }
        news.tables.into_iter().for_each(|table| Driver::of(self, table).summon());
    }
}

impl Visit {
    fn ring(&self) {
        self.bell.send_replace(());
    }
}
