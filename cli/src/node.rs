//! Puts stores, shards and gateways together into the three servers.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use clap::{Args, FromArgMatches};
use simulate_common::store::{SqliteStore, Store};
use simulate_gateway::{Connect, Gateway};
use simulate_proto::{
    CONNECTION_WINDOW_BYTES, FRAME_BYTES, PING_INTERVAL, PING_TIMEOUT, STREAM_WINDOW_BYTES,
};
use simulate_shard::Shard;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

use crate::telemetry::Telemetry;
use crate::token::{self, Token};
use crate::{settings, startup};

/// Once the clients have gone, how long shards are given to hear the last outcomes.
const LAST_OUTCOMES: Duration = Duration::from_secs(5);

pub async fn serve(settings: settings::Serve) -> Result<()> {
    let mut telemetry = Telemetry::start("simulate-serve", &settings.telemetry).await?;
    telemetry.serve(Router::new());
    let listener = startup::listen(&settings.front.listen).await?;
    embedded(listener, settings, startup::shutdown_signal()?)?.await
}

/// What `serve` runs, on a free loopback port, for as long as this process lasts.
pub async fn in_background(data_dir: &Path) -> Result<SocketAddr> {
    let flags = settings::Serve::augment_args(clap::Command::new("serve")).try_get_matches_from(["serve"])?;
    let settings =
        settings::Serve { data_dir: data_dir.into(), ..settings::Serve::from_arg_matches(&flags)? };
    let listener = startup::listen("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(embedded(listener, settings, CancellationToken::new())?);
    Ok(address)
}

/// Opens the store, and returns the server's work.
fn embedded(
    listener: TcpListener,
    mut settings: settings::Serve,
    shutdown: CancellationToken,
) -> Result<impl Future<Output = Result<()>>> {
    settings.front.research.is_private = listener.local_addr()?.ip().is_loopback();
    let store: Arc<dyn Store> = Arc::new(SqliteStore::open(&settings.data_dir, settings.partitions.count)?);
    let shard = Shard::new(store.clone(), "embedded".to_owned(), settings.shard);
    let transport = simulate_gateway::transport(simulate_shard::service(shard.clone()));
    let connect = Box::new(move |_: &str| Some(transport.clone()));
    // With nobody to hand over to, the shard simply ends with the gateway.
    Ok(async move {
        tokio::select! {
            ended = front(listener, store, connect, settings.front, shutdown) => ended,
            ended = tokio::spawn(shard.run(CancellationToken::new())) => ended?.map_err(|reason| anyhow!(reason)),
        }
    })
}

pub async fn gateway(settings: settings::Gateway) -> Result<()> {
    let mut telemetry = Telemetry::start("simulate-gateway", &settings.telemetry).await?;
    telemetry.serve(Router::new());
    let token = settings.token.read()?;
    let listener = startup::listen(&settings.front.listen).await?;
    let store = startup::connect(&settings.redis).await?;
    let connect = Box::new(move |address: &str| {
        Some(
            token
                .iter()
                .fold(simulate_gateway::over_tcp(address)?, |transport, token| token.present_on(transport)),
        )
    });
    front(listener, store, connect, settings.front, startup::shutdown_signal()?).await
}

async fn front(
    listener: TcpListener,
    store: Arc<dyn Store>,
    connect: Connect,
    settings: settings::Front,
    shutdown: CancellationToken,
) -> Result<()> {
    let gateway = Gateway::new(store, connect, settings.limits, settings.arena);
    tracing::info!("listening on http://{}", listener.local_addr()?);
    simulate_gateway::http::serve(
        listener,
        simulate_gateway::router(gateway.clone(), settings.research),
        settings.http,
        shutdown,
    )
    .await;
    drop(tokio::time::timeout(LAST_OUTCOMES, gateway.finish()).await);
    Ok(())
}

pub async fn shard(settings: settings::Shard) -> Result<()> {
    let mut telemetry = Telemetry::start("simulate-shard", &settings.telemetry).await?;
    let listener = startup::listen(&settings.listen).await?;
    let accepted = accepted_tokens(&settings, &listener)?;
    let address = match settings.advertise {
        Some(address) => address,
        None => startup::reachable_address(listener.local_addr()?).await?,
    };
    let store = startup::connect(&settings.redis).await?;
    let shutdown = startup::shutdown_signal()?;
    tracing::info!("listening on {} as {address}", listener.local_addr()?);
    telemetry.serve(shard_health(store.clone(), address.clone()));
    let shard = Shard::new(store, address, settings.shard);
    let server = Server::builder()
        .max_frame_size(FRAME_BYTES)
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .http2_keepalive_interval(Some(PING_INTERVAL))
        .http2_keepalive_timeout(Some(PING_TIMEOUT))
        .serve_with_incoming(
            InterceptedService::new(simulate_shard::service(shard.clone()), token::check(accepted)),
            TcpIncoming::from(listener).with_nodelay(Some(true)),
        );
    // Once its partitions are handed over, whatever is still running here is fenced, and its gateway tries again.
    tokio::select! {
        ended = tokio::spawn(server) => Ok(ended??),
        ended = tokio::spawn(shard.run(shutdown)) => ended?.map_err(|reason| anyhow!(reason)),
    }
}

fn accepted_tokens(settings: &settings::Shard, listener: &TcpListener) -> Result<Vec<Token>> {
    let (token, address) = (settings.token.read()?, listener.local_addr()?);
    ensure!(
        token.is_some() || address.ip().to_canonical().is_loopback(),
        "a shard that listens on {address}, beyond loopback, needs SIMULATE_CLUSTER_TOKEN: \
         give every gateway and shard the same long random text"
    );
    Ok(token.into_iter().chain(settings.old_cluster_token.as_deref().and_then(Token::new)).collect())
}

/// A rolling upgrade waits for this before it stops the next shard, so that there is always one to hand over to.
fn shard_health(store: Arc<dyn Store>, address: String) -> Router {
    let health = async move || {
        let members = store.cluster().await.map(|cluster| cluster.members).unwrap_or_default();
        if members.iter().any(|member| member.address == address && !member.draining) {
            (StatusCode::OK, "ok\n")
        } else {
            (
                StatusCode::SERVICE_UNAVAILABLE,
                "this shard is leaving, or the store has no heartbeat from it\n",
            )
        }
    };
    Router::new().route("/health", get(health))
}
