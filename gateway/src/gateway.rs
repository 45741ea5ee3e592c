//! A gateway's shared state. It holds nothing that another gateway would miss.

use std::sync::Arc;

use simulate_common::api::Limits;
use simulate_common::store::Store;
use tokio_util::task::TaskTracker;

use crate::cluster::{Connect, Directory};

pub struct Gateway {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) directory: Arc<Directory>,
    pub(crate) limits: Limits,
    /// Work that must end before the process does, though no client may be waiting for it.
    pub(crate) tasks: TaskTracker,
}

impl Gateway {
    pub fn new(store: Arc<dyn Store>, connect: Connect, limits: Limits) -> Arc<Self> {
        let directory = Directory::watch(store.clone(), connect);
        Arc::new(Self { store, directory, limits, tasks: TaskTracker::new() })
    }

    /// Waits until every request that has started is committed or undone, and its shards know which.
    pub async fn finish(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }
}
