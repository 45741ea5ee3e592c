//! The bounded pool for long work, away from the threads that renew leases and answer small requests.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio::task::JoinError;

/// More threads than cores: the system's scheduler then gives a short job its turn among long ones.
const THREADS_PER_CORE: usize = 16;

pub struct Pool {
    threads: Arc<Semaphore>,
    cores: usize,
}

impl Pool {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { threads: Arc::new(Semaphore::new((cores * THREADS_PER_CORE).min(256))), cores }
    }

    /// One request's share, which can use every core but cannot fill the queue.
    pub fn share(&self) -> Share {
        Share { threads: self.threads.clone(), own: Arc::new(Semaphore::new(self.cores)) }
    }
}

#[derive(Clone)]
pub struct Share {
    threads: Arc<Semaphore>,
    own: Arc<Semaphore>,
}

impl Share {
    /// Fails when `work` panics.
    pub async fn run<R: Send + 'static>(
        &self,
        work: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, JoinError> {
        let _permits = (self.own.acquire().await, self.threads.acquire().await);
        tokio::task::spawn_blocking(work).await
    }
}
