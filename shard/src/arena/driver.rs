//! The arena's own work: one task for the lobby's clocks, and one for each table's. Each step is a single commit,
//! decided from stored state alone, so any step may fail or be repeated.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use simulate_common::api::arena::{LOBBY, table_id};
use simulate_common::api::{ApiError, Id};
use simulate_games::arena::{Feed, Millis, Mode, Next, Ratings, Report, Table, TableId};
use simulate_games::{Rng, Seed};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::entities::{FeedChange, Note, Saved, delete_hands, feed_id, hand_id, ratings_id};
use super::live::Live;
use super::telemetry;
use crate::attempt::Attempt;
use crate::shard::now_ms;
use crate::txn::{Effort, Txn};

const LOBBY_INTERVAL: Duration = Duration::from_millis(500);
const RETRY_PAUSE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Driver {
    bell: Notify,
    /// The lobby has changed this table's roster.
    summoned: AtomicBool,
    deals_at: AtomicU64,
}

impl Driver {
    /// Starts the table's task if it has none.
    pub fn of(live: &Arc<Live>, table: TableId) -> Arc<Self> {
        let mut drivers = live.drivers.lock();
        let start = || {
            let (live, driver) = (live.clone(), Arc::<Self>::default());
            // So that the table's clock saves what a takeover has excused.
            driver.stir();
            let task = live.spawn(drive_table(live.clone(), table, driver.clone()));
            // Even after a panic, so that the lobby starts another.
            tokio::spawn(async move {
                drop(task.await);
                live.drivers.lock().remove(&table);
            });
            driver
        };
        drivers.entry(table).or_insert_with(start).clone()
    }

    /// Has it look at the table's clock again.
    pub fn stir(&self) {
        self.bell.notify_one();
    }

    pub fn summon(&self) {
        self.summoned.store(true, Ordering::Relaxed);
        self.stir();
    }
}

impl Live {
    /// The earliest that a table can deal again.
    pub fn next_deal(&self, table: Option<TableId>, now: Millis) -> Millis {
        let planned =
            table.and_then(|table| Some(self.drivers.lock().get(&table)?.deals_at.load(Ordering::Relaxed)));
        planned.filter(|at| *at >= now).unwrap_or(now + self.rules.hand_gap_ms)
    }
}

pub async fn drive_lobby(live: Arc<Live>) {
    while live.goes_on() {
        if live.pulse.is_confirmed().await {
            match tick_lobby(&live).await {
                Ok(tables) => tables.into_iter().for_each(|table| drop(Driver::of(&live, table))),
                Err(error) => tracing::debug!("the lobby will try again: {error}"),
            }
        }
        sleep(LOBBY_INTERVAL).await;
    }
}

async fn tick_lobby(live: &Arc<Live>) -> Result<Vec<TableId>, ApiError> {
    let (attempt, mut txn) = live.lock(&[*LOBBY]).await?;
    let tables = live.in_lobby(&mut txn, |lobby, live| {
        let mut visits = live.visits.lock();
        // A join that was never committed leaves a visit behind.
        visits.retain(|agent, _| lobby.has(*agent));
        lobby.tick(live.time(), &live.rules, |agent| visits.entry(agent).or_default().seen_at);
        *live.occupancy.lock() = Some(lobby.table_list());
        lobby.open_tables().collect()
    });
    let tables = tables.await?;
    save(attempt, txn).await.map(|()| tables)
}

async fn drive_table(live: Arc<Live>, table: TableId, driver: Arc<Driver>) {
    let mut needs_lobby = true;
    while live.goes_on() {
        if !live.pulse.is_confirmed().await {
            continue;
        }
        needs_lobby |= driver.summoned.swap(false, Ordering::Relaxed);
        let step = if needs_lobby { meet_lobby(&live, table).await } else { tick_table(&live, table).await };
        let next = match step {
            Ok(Some(next)) => next,
            Ok(None) => return,
            Err(error) => {
                tracing::debug!(%table, "a table will try again: {error}");
                sleep(RETRY_PAUSE).await;
                continue;
            }
        };
        let (Next::HouseMove(at) | Next::Deadline(at) | Next::Lobby(at)) = next;
        driver.deals_at.store(if next == Next::Lobby(at) { at } else { 0 }, Ordering::Relaxed);
        let wait = Duration::from_millis(at.saturating_sub(now_ms()));
        let is_due = timeout(wait, driver.bell.notified()).await.is_err();
        needs_lobby = is_due && next == Next::Lobby(at);
        if is_due && next == Next::Deadline(at) {
            live.pulse.hasten().await;
        }
    }
}

async fn tick_table(live: &Arc<Live>, id: TableId) -> Result<Option<Next>, ApiError> {
    let (attempt, mut txn) = live.lock(&[table_id(id)]).await?;
    let ticked = live.at_table(&mut txn, id, |table, journal, live| {
        let time = live.time();
        let change = table.tick(time, &live.rules, &mut Rng::new(&Seed(rand::random())));
        change.inspect(|change| journal.append(change));
        (table.next(time), change.is_some_and(|change| change.is_miss()))
    });
    let (next, missed) = ticked.await?.unzip();
    save(attempt, txn).await?;
    if missed == Some(true) {
        telemetry::decision_missed();
    }
    Ok(next)
}

/// Ends or deals a hand, with all that follows for seats, ratings and the broadcast. `None` once the table is closed.
async fn meet_lobby(live: &Arc<Live>, id: TableId) -> Result<Option<Next>, ApiError> {
    let (attempt, mut txn) = live.lock(&[*LOBBY, table_id(id), feed_id(id)]).await?;
    let Some(roster) = live.in_lobby(&mut txn, move |lobby, _| lobby.roster(id)).await? else {
        return Ok(None);
    };
    let (mode, time) = (roster.mode, live.time());
    if !txn.exists(table_id(id)).await? {
        txn.create(table_id(id), Table::new(id, mode, time.now, &live.rules))?;
        txn.create(feed_id(id), Feed::new(mode))?;
    }
    let met = live.at_table(&mut txn, id, move |table, journal, live| {
        let report = table.meet(&roster, time.now, &live.rules, &Seed(rand::random()));
        if report.changed {
            journal.rewrite();
        }
        (report, table.next(time))
    });
    let (mut report, next) = met.await?.expect("the table was found or made above");
    let (finished, closed) = (report.finished.is_some(), report.closed);
    broadcast(&mut txn, feed_id(id), &mut report, time.now).await?;
    if closed {
        txn.delete(table_id(id)).await?;
    }
    if closed && mode == Mode::Ranked {
        report = rate(&mut txn, report).await?;
    }
    live.in_lobby(&mut txn, move |lobby, live| lobby.hear(id, &report, time.now, &live.rules)).await?;
    save(attempt, txn).await?;
    if finished {
        telemetry::hand_ended(mode);
    }
    Ok((!closed).then_some(next))
}

async fn broadcast(txn: &mut Txn, id: Id, report: &mut Report, now: Millis) -> Result<(), ApiError> {
    if let Some(record) = report.finished.take() {
        txn.create(hand_id(id, record.number()), Note::Hand(record))?;
        let added = txn.call(id, Effort::Light, move |feed: &mut Feed, journal, _| {
            journal.append(&FeedChange::Added(now));
            Ok(feed.add(now))
        });
        let dropped = added.await?;
        delete_hands(txn, id, dropped).await?;
    }
    if report.closed {
        let closed = txn.call(id, Effort::Light, move |feed: &mut Feed, journal, _| {
            journal.append(&FeedChange::Closed(now));
            feed.close(now);
            Ok(())
        });
        closed.await?;
    }
    Ok(())
}

/// In the commit that closes the table, and so exactly once.
async fn rate(txn: &mut Txn, mut report: Report) -> Result<Report, ApiError> {
    txn.call(ratings_id(), Effort::Light, move |ratings: &mut Ratings, journal, _| {
        ratings
            .rate(&mut report.standings)
            .into_iter()
            .for_each(|rating| journal.append(&Saved::First(rating)));
        Ok(report)
    })
    .await
}

async fn save(attempt: Attempt, txn: Txn) -> Result<(), ApiError> {
    if txn.has_changes() { attempt.commit(txn).await } else { Ok(()) }
}
