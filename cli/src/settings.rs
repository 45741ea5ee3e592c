//! The flags of the three servers. Each crate declares the limits that it enforces.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use simulate_common::api::{Id, Limits};
use simulate_gateway::http::HttpSettings;
use simulate_shard::ShardSettings;

#[derive(Args)]
pub struct Serve {
    /// The folder of the embedded store
    #[arg(long, env = "SIMULATE_DATA_DIR", value_name = "DIR", default_value = "simulate-data")]
    pub data_dir: PathBuf,

    #[command(flatten)]
    pub partitions: Partitions,

    #[command(flatten)]
    pub front: Front,

    #[command(flatten)]
    pub shard: ShardSettings,
}

#[derive(Args)]
pub struct Gateway {
    #[command(flatten)]
    pub redis: Redis,

    #[command(flatten)]
    pub front: Front,
}

#[derive(Args)]
pub struct Shard {
    /// Where to listen for gateways
    #[arg(long, env = "SIMULATE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7070")]
    pub listen: String,

    /// Where gateways reach this shard, which must differ for each shard [default: the address it listens on]
    #[arg(long, env = "SIMULATE_ADVERTISE", value_name = "HOST:PORT", value_parser = host_and_port)]
    pub advertise: Option<String>,

    #[command(flatten)]
    pub redis: Redis,

    #[command(flatten)]
    pub shard: ShardSettings,
}

/// The HTTP side, in a gateway or in `serve`.
#[derive(Args)]
pub struct Front {
    /// Where to serve HTTP
    #[arg(long, env = "SIMULATE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: String,

    #[command(flatten)]
    pub limits: Limits,

    #[command(flatten)]
    pub http: HttpSettings,
}

#[derive(Args)]
pub struct Redis {
    /// redis://, rediss:// or redis+sentinel://, with any user and password
    #[arg(long, env = "SIMULATE_REDIS_URL", value_name = "URL", hide_env_values = true)]
    pub redis_url: String,

    /// How long to wait for Redis at start
    #[arg(long, env = "SIMULATE_REDIS_WAIT", value_name = "TIME", default_value = "30s")]
    #[arg(value_parser = humantime::parse_duration)]
    pub redis_wait: Duration,

    #[command(flatten)]
    pub partitions: Partitions,
}

#[derive(Args)]
pub struct Partitions {
    /// The number of partitions in a new store, and so the most shards that can share it
    #[arg(long = "partitions", env = "SIMULATE_PARTITIONS", default_value_t = 64)]
    #[arg(value_parser = value_parser!(u16).range(1..=i64::from(Id::MAX_PARTITIONS)))]
    pub count: u16,
}

fn host_and_port(text: &str) -> Result<String, &'static str> {
    let authority = text.trim().parse::<tonic::codegen::http::uri::Authority>().ok();
    authority
        .filter(|it| it.port().is_some())
        .map(|it| it.to_string())
        .ok_or("expected HOST:PORT, such as shard-1:7070")
}
