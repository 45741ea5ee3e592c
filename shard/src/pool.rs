//! The bounded pool for long work, which would otherwise hold up every request on its lane.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio::task::JoinError;

/// More threads than cores: the system's scheduler then gives a short job its turn among long ones.
const THREADS_PER_CORE: usize = 16;

/// A request has at most one job for each lane here, so it cannot fill the queue.
#[derive(Clone)]
pub struct Pool(Arc<Semaphore>);

impl Pool {
    pub fn new(cores: usize) -> Self {
        Self(Arc::new(Semaphore::new((cores * THREADS_PER_CORE).min(256))))
    }

    /// Fails when `work` panics.
    pub async fn run<R: Send + 'static>(
        &self,
        work: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, JoinError> {
        let _permit = self.0.acquire().await;
        tokio::task::spawn_blocking(work).await
    }
}
