//! Runs a request on the shards and commits it. Every API takes this one path, for one shard or many.

mod attempt;
mod batch;
mod directory;
mod idempotency;
mod link;
mod placement;
mod query;
mod transport;

use std::sync::Arc;
use std::time::{Duration, Instant};

use opentelemetry::context::FutureExt;
use simulate_common::api::{ApiError, Code};
use simulate_games::Seed;

pub use self::batch::{Batch, Ran};
pub use self::directory::Directory;
pub use self::idempotency::Idempotency;
pub use self::placement::Placement;
pub use self::transport::{Connect, Transport, over_tcp, transport};
use crate::Gateway;
use crate::http::{Permit, Reply};
use crate::telemetry::Failures;

/// Twice the time that a failover may take, so that one costs a request a pause and not an error.
const RETRY_FOR: Duration = Duration::from_secs(10);
/// Only an attempt this long can be cut off by a handover, and a rolling upgrade may do so several times.
const LONG_ATTEMPT: Duration = Duration::from_secs(2);
const MAX_LONG_RERUNS: usize = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// Why an attempt gave no reply.
enum Setback {
    /// Nothing was applied, and the cluster is changing: try again.
    Passing(String),
    /// Nothing was applied: take the locks in order.
    Contended(String),
    Final(ApiError),
}

impl Gateway {
    /// Runs a batch, and has `render` turn its results into the reply, which is returned only once it is committed.
    ///
    /// The work goes on when the client hangs up, since stopping in the middle of a commit would cost its shards
    /// their memory.
    pub(crate) async fn run(
        self: &Arc<Self>,
        batch: Batch,
        idempotency: Option<Idempotency>,
        permit: Permit,
        render: impl Fn(Ran) -> Reply + Send + Sync + 'static,
    ) -> Result<Reply, ApiError> {
        let gateway = self.clone();
        let work = async move {
            let _permit = permit;
            let failures = Failures::default();
            let reply =
                gateway.persist(&batch, idempotency.as_ref(), &|ran| render(failures.note(ran))).await;
            reply.inspect(|_| failures.record(&batch))
        };
        let task = self.tasks.spawn(work.with_current_context());
        task.await.unwrap_or_else(|panic| std::panic::resume_unwind(panic.into_panic()))
    }

    async fn persist(
        &self,
        batch: &Batch,
        idempotency: Option<&Idempotency>,
        render: &(dyn Fn(Ran) -> Reply + Sync),
    ) -> Result<Reply, ApiError> {
        let request = attempt::Request { batch, idempotency, render, entropy: Seed(rand::random()) };
        let mut cluster = self.directory.current();
        let (mut in_order, mut pause, mut first_setback) = (false, FIRST_PAUSE, None);
        let mut long_reruns = 0;
        loop {
            let began = Instant::now();
            let mut reason = match attempt::run(self, &cluster, &request, in_order).await {
                Ok(reply) => return Ok(reply),
                Err(Setback::Final(error)) => return Err(error),
                Err(Setback::Contended(reason)) if in_order => return Err(unavailable(&reason)),
                Err(Setback::Contended(_)) => {
                    in_order = true;
                    continue;
                }
                Err(Setback::Passing(reason)) => reason,
            };
            if began.elapsed() > LONG_ATTEMPT && long_reruns < MAX_LONG_RERUNS {
                (first_setback, long_reruns) = (None, long_reruns + 1);
            }
            let since = *first_setback.get_or_insert_with(Instant::now);
            // No new attempt while the store is away: it could only run and fail to commit.
            cluster = loop {
                if since.elapsed() > RETRY_FOR {
                    return Err(unavailable(&reason));
                }
                tokio::time::sleep(pause).await;
                pause = (pause * 2).min(LONGEST_PAUSE);
                match self.directory.newer_than(Instant::now()).await {
                    Ok(cluster) => break cluster,
                    Err(error) => reason = error.message,
                }
            };
        }
    }
}

fn unavailable(reason: &str) -> ApiError {
    Code::Unavailable.because(format!("{reason}; nothing was applied"))
}
