//! What a server needs before it can start. Each failure is one line that names its cause.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use simulate_common::store::{RedisStore, Store, StoreError};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::settings::Redis;

pub async fn listen(address: &str) -> Result<TcpListener> {
    // The usual soft limit of 1,024 is far below `--max-connections`.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!("cannot raise the limit on open files: {error}");
    }
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

/// Waits for Redis, since processes may start in any order.
pub async fn connect(settings: &Redis) -> Result<Arc<dyn Store>> {
    const PAUSE: Duration = Duration::from_millis(200);
    let (url, started) = (settings.url.read()?, Instant::now());
    loop {
        match RedisStore::connect(&url, settings.partitions.count).await {
            Ok(store) => return Ok(Arc::new(store)),
            Err(StoreError::Unusable(reason)) => bail!(reason),
            Err(error) if started.elapsed() >= settings.redis_wait => {
                bail!("{error} (waited {})", humantime::format_duration(settings.redis_wait))
            }
            Err(_) => tokio::time::sleep(PAUSE).await,
        }
    }
}

/// The address by which others reach a listener. For one on every interface, that is this host's name resolved.
pub async fn reachable_address(listening: SocketAddr) -> Result<String> {
    if !listening.ip().is_unspecified() {
        return Ok(listening.to_string());
    }
    let host = gethostname::gethostname().to_string_lossy().into_owned();
    let found = tokio::net::lookup_host((host.as_str(), listening.port())).await.into_iter().flatten();
    let address =
        found.filter(|address| address.is_ipv4() || listening.is_ipv6()).min_by_key(|a| a.ip().is_loopback());
    Ok(address
        .with_context(|| format!("the host name '{host}' has no address: set --advertise"))?
        .to_string())
}

/// Cancelled by SIGTERM or Ctrl+C. A second signal ends the process at once, which loses nothing either.
pub fn shutdown_signal() -> Result<CancellationToken> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let shutdown = CancellationToken::new();
    let cancel = shutdown.clone();
    tokio::spawn(async move {
        loop {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
            if cancel.is_cancelled() {
                std::process::exit(1);
            }
            tracing::info!("shutting down");
            cancel.cancel();
        }
    });
    Ok(shutdown)
}
