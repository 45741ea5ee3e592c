//! Says when Redis is set up in a way that can lose acknowledged moves.

use std::collections::HashMap;

use redis::InfoDict;
use tokio::time::timeout;

use super::CALL_LIMIT;
use super::connection::Connection;

pub async fn warn_of_risks(mut connection: Connection) {
    // Hosted Redis often hides CONFIG, so whatever INFO shows is taken from there.
    let info: Option<InfoDict> = ask(&mut connection, &["INFO"]).await;
    let config: Option<HashMap<String, String>> =
        ask(&mut connection, &["CONFIG", "GET", "appendfsync"]).await;
    let field = |name| info.as_ref().and_then(|info| info.get::<String>(name));
    let fsync = config.as_ref().and_then(|config| config.get("appendfsync"));

    let address = &connection.address;
    match (field("aof_enabled").as_deref(), fsync.map(String::as_str)) {
        (Some("1"), Some("always")) => {}
        (Some("0"), _) | (Some(_), Some(_)) => tracing::warn!(
            "Redis at {address} does not sync every write, so its crash can lose acknowledged moves: \
             set appendonly yes and appendfsync always"
        ),
        _ => tracing::warn!(
            "cannot check that Redis at {address} syncs every write: it needs appendonly yes and \
             appendfsync always"
        ),
    }
    match field("maxmemory_policy").as_deref() {
        Some("noeviction") => {}
        Some(policy) => tracing::warn!(
            "Redis at {address} may evict matches under its policy {policy}: set maxmemory-policy noeviction"
        ),
        None => tracing::warn!(
            "cannot check that Redis at {address} never evicts: it needs maxmemory-policy noeviction"
        ),
    }
}

async fn ask<T: redis::FromRedisValue>(connection: &mut Connection, words: &[&str]) -> Option<T> {
    timeout(CALL_LIMIT, redis::Cmd::new().arg(words).query_async(&mut connection.commands)).await.ok()?.ok()
}
