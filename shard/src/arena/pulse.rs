//! Finds out, twice a second, whether agents could be served: the store answers, the lease holds, and a gateway is
//! there. Clocks stand still over any gap in that proof.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use simulate_common::api::arena::LOBBY;
use simulate_common::api::{ApiError, Kind};
use simulate_games::arena::{Millis, Time, Uptime};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};

use super::entities::Note;
use super::live::Live;
use crate::shard::now_ms;
use crate::txn::Effort;

const INTERVAL: Duration = Duration::from_millis(500);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);
/// The next owner learns when an outage began to within about this.
const SAVE_INTERVAL_MS: Millis = 900;
/// Shorter than the silence after which another shard may take the partition.
const TRUST_MEMORY_FOR: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Pulse {
    uptime: Mutex<Uptime>,
    /// When the store last confirmed the lease.
    confirmed_at: watch::Sender<Option<Instant>>,
    wanted: Notify,
    /// Each gateway that is attending holds a clone.
    pub gateways: Arc<()>,
}

impl Pulse {
    pub fn time(&self) -> Time {
        self.uptime.lock().at(now_ms())
    }

    /// Waits a moment for the lease to be confirmed, unless it just was. Without that, memory may be out of date.
    pub async fn is_confirmed(&self) -> bool {
        let mut confirmed_at = self.confirmed_at.subscribe();
        let fresh = confirmed_at.wait_for(|at| at.is_some_and(|at| at.elapsed() < TRUST_MEMORY_FOR));
        timeout(INTERVAL * 2, fresh).await.is_ok()
    }

    /// Brings the next beat forward, and waits a moment for it.
    pub async fn hasten(&self) {
        let mut confirmed_at = self.confirmed_at.subscribe();
        self.wanted.notify_one();
        drop(timeout(INTERVAL, confirmed_at.changed()).await);
    }
}

pub async fn beat(live: Arc<Live>) {
    let pulse = &live.pulse;
    while live.goes_on() {
        let attended = Arc::strong_count(&pulse.gateways) > 1;
        // Without agents there is no clock to pause, and so nothing to save.
        let save = attended && !live.visits.lock().is_empty();
        match confirm(&live, save).await {
            Ok(saved_at) => {
                let (mut uptime, now) = (pulse.uptime.lock(), now_ms());
                if pulse.confirmed_at.borrow().is_none() {
                    *uptime = Uptime::resumed(saved_at, now);
                }
                if attended && uptime.prove(now) {
                    live.drivers.lock().values().for_each(|driver| driver.stir());
                }
                pulse.confirmed_at.send_replace(Some(Instant::now()));
            }
            Err(error) => tracing::debug!("the arena's clocks are waiting: {error}"),
        }
        sleep(SHORTEST_INTERVAL).await;
        drop(timeout(INTERVAL, pulse.wanted.notified()).await);
    }
}

/// Has the store check the lease. Returns the time that was saved before.
async fn confirm(live: &Live, save: bool) -> Result<Millis, ApiError> {
    let id = LOBBY.named_neighbour(Kind::Note, b"pulse");
    let (attempt, mut txn) = live.lock(&[id]).await?;
    if !txn.exists(id).await? {
        txn.create(id, Note::Pulse(now_ms()))?;
    }
    let saved = txn.call(id, Effort::Light, move |note: &mut Note, journal, context| {
        let Note::Pulse(saved_at) = *note else { unreachable!("this id names the pulse") };
        if save && context.now_ms.abs_diff(saved_at) >= SAVE_INTERVAL_MS {
            *note = Note::Pulse(context.now_ms);
            journal.rewrite();
        }
        Ok(saved_at)
    });
    let saved_at = saved.await?;
    attempt.commit(txn).await.map(|()| saved_at)
}
