//! Runs scripts on whichever server is the primary, connecting again as needed and never sending twice.

use std::time::Duration;

use redis::{FromRedisValue, RedisConnectionInfo, ScriptInvocation};
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;

use super::connection::{Connection, explain, is_refusal};
use super::sentinel::Primary;
use crate::store::{StoreError, StoreResult};

const CONNECT_LIMIT: Duration = Duration::from_secs(3);

pub struct Link {
    primary: watch::Receiver<Primary>,
    login: RedisConnectionInfo,
    connection: Mutex<Option<Connection>>,
}

impl Link {
    pub fn new(primary: watch::Receiver<Primary>, login: RedisConnectionInfo) -> Self {
        Self { primary, login, connection: Mutex::new(None) }
    }

    /// Answers [`StoreError::Unknown`] when the script was sent and no answer came within `limit`.
    pub async fn write<T: FromRedisValue>(
        &self,
        script: &ScriptInvocation<'_>,
        limit: Duration,
    ) -> StoreResult<T> {
        let mut connection = self.connection(limit.min(CONNECT_LIMIT)).await?;
        let address = &connection.address;
        let unknown = |problem: &str| StoreError::Unknown(format!("Redis at {address} {problem}"));
        let mut primary = self.primary.clone();
        let error = tokio::select! {
            biased;
            // This sends the script again only after NOSCRIPT, which says that it did not run.
            answer = timeout(limit, script.invoke_async(&mut connection.commands)) => match answer {
                Ok(Ok(value)) => return Ok(value),
                Ok(Err(error)) if is_refusal(&error) => explain(&format!("Redis at {address}"), &error),
                Ok(Err(error)) => unknown(&format!("failed during a call: {error}")),
                Err(_) => unknown(&format!("did not answer within {:.1} s", limit.as_secs_f32())),
            },
            true = async { primary.wait_for(|primary| primary.address != *address).await.is_ok() } => {
                unknown("stopped being the primary during a call")
            }
        };
        // The name in the URL may lead to a better server by now.
        if matches!(error, StoreError::Unknown(_) | StoreError::Unavailable(_)) {
            connection.retire();
        }
        Err(error)
    }

    /// For a script whose running or not makes no difference.
    pub async fn read<T: FromRedisValue>(
        &self,
        script: &ScriptInvocation<'_>,
        limit: Duration,
    ) -> StoreResult<T> {
        self.write(script, limit).await.map_err(StoreError::of_read)
    }

    pub async fn connection(&self, limit: Duration) -> StoreResult<Connection> {
        let mut primary = self.primary.clone();
        let connecting = async {
            let mut current = self.connection.lock().await;
            loop {
                let address = primary.borrow_and_update().address.clone();
                if let Some(open) =
                    current.as_ref().filter(|open| !open.is_retired() && open.address == address)
                {
                    return Ok(open.clone());
                }
                *current = None;
                tokio::select! {
                    opened = Connection::to_primary(&address, &self.login) => {
                        return Ok(current.insert(opened?).clone());
                    }
                    Ok(()) = primary.changed() => {}
                }
            }
        };
        timeout(limit, connecting).await.unwrap_or_else(|_| {
            let address = &self.primary.borrow().address;
            Err(StoreError::Unavailable(format!("Redis at {address} does not answer")))
        })
    }
}
