//! Replies that are kept under an `Idempotency-Key`. One is saved by the commit of the request that it answers.

use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use simulate_common::api::{ApiError, Code, Id, ReplyCommand};
use simulate_common::store::Pool;

use crate::entity::{Entity, RestoreError};
use crate::settings::ShardSettings;
use crate::txn::{Effort, Txn};

/// About what the store spends on a key, its fingerprint and its timer.
const OVERHEAD_BYTES: u64 = 256;

#[derive(Clone, Serialize, Deserialize)]
enum SavedReply {
    /// Without `reply` when there was no room for it. The key still stops the request from running twice.
    First { fingerprint: [u8; 32], reply: Option<Bytes> },
}

impl Entity for SavedReply {
    type Saved = Self;
    type Change = ();

    fn save(&self) -> Self {
        self.clone()
    }

    fn restore(saved: Self) -> Result<Self, RestoreError> {
        Ok(saved)
    }

    fn replay(&mut self, (): ()) {}

    fn lifetime(&self, settings: &ShardSettings) -> Option<Duration> {
        Some(settings.reply_ttl)
    }

    fn weight(&self) -> u64 {
        let Self::First { reply, .. } = self;
        OVERHEAD_BYTES + reply.as_ref().map_or(0, |reply| reply.len() as u64)
    }
}

pub async fn execute(txn: &mut Txn, id: Id, command: ReplyCommand) -> Result<Vec<u8>, ApiError> {
    match command {
        ReplyCommand::Find { fingerprint } => {
            txn.call(id, Effort::Light, move |saved: &mut SavedReply, _, _| replay(saved, fingerprint)).await
        }
        ReplyCommand::Save { fingerprint, reply } => {
            // Half of the pool is kept for keys alone, so that large replies cannot stop a busy job.
            let shard = &txn.context.shard;
            let fits =
                shard.usage(Pool::ReplyBytes) + reply.len() as u64 <= shard.settings.max_reply_bytes / 2;
            txn.create(id, SavedReply::First { fingerprint, reply: fits.then_some(reply) })?;
            Ok(Vec::new())
        }
    }
}

fn replay(saved: &SavedReply, request: [u8; 32]) -> Result<Vec<u8>, ApiError> {
    match saved {
        SavedReply::First { fingerprint, .. } if *fingerprint != request => Err(Code::IdempotencyConflict
            .because("this Idempotency-Key was used for another request: use a new key for each request")),
        SavedReply::First { reply: Some(reply), .. } => Ok(reply.to_vec()),
        SavedReply::First { reply: None, .. } => Err(Code::ReplyNotKept.because(
            "this request has already run, but there was no room to keep its reply: read the state again",
        )),
    }
}
