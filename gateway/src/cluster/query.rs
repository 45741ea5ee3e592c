//! Asks one shard something that changes nothing, and so may be asked again until it is answered.

use std::time::{Duration, Instant};

use bytes::Bytes;
use simulate_common::api::{ApiError, Id, Query};
use simulate_common::store::Cluster;
use simulate_proto::finding::Finding;
use simulate_proto::{OperationResult, Question};

use super::batch::read_result;
use super::link::{broken, refused};
use super::{FIRST_PAUSE, LONGEST_PAUSE, RETRY_FOR, Setback, unavailable};
use crate::Gateway;

/// How soon a query that is waiting notices that its partition has a new owner.
const OWNER_CHECK: Duration = Duration::from_secs(1);

impl Gateway {
    /// Asks the shard that has `id`. `query` is called for each try, so that it can shorten its wait.
    pub(crate) async fn ask(&self, id: Id, query: impl Fn() -> Query) -> Result<Bytes, ApiError> {
        let mut cluster = self.directory.current();
        let (mut pause, mut first_setback) = (FIRST_PAUSE, None);
        loop {
            let reason = match self.ask_once(&cluster, id, query()).await {
                Ok(answer) => return Ok(answer),
                Err(Setback::Final(error)) => return Err(error),
                Err(Setback::Passing(reason) | Setback::Contended(reason)) => reason,
            };
            if first_setback.get_or_insert_with(Instant::now).elapsed() > RETRY_FOR {
                return Err(unavailable(&reason));
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
            cluster = self.directory.newer_than(Instant::now()).await.unwrap_or(cluster);
        }
    }

    async fn ask_once(&self, cluster: &Cluster, id: Id, query: Query) -> Result<Bytes, Setback> {
        let partition = id.partition(self.store.partitions());
        let passing = |what: &str| Setback::Passing(format!("partition {partition} {what}"));
        let owner = &cluster.live_owner(partition).ok_or_else(|| passing("has no shard"))?.address;
        let mut client = self.directory.client(owner)?;
        let deposed = async {
            loop {
                tokio::time::sleep(OWNER_CHECK).await;
                if self.directory.current().live_owner(partition).is_some_and(|now| now.address != *owner) {
                    break;
                }
            }
        };
        let found = tokio::select! {
            found = client.ask(Question { query: query.encode() }) => found,
            () = deposed => return Err(passing("has moved")),
        };
        match found.map_err(broken)?.into_inner().finding {
            Some(Finding::Body(body)) => Ok(body),
            Some(Finding::Error(body)) => {
                read_result(OperationResult { body, failed: true, ..Default::default() })
                    .map_err(Setback::Final)
            }
            Some(Finding::Refusal(refusal)) => Err(refused(refusal)),
            None => Err(passing("gave no answer")),
        }
    }
}
