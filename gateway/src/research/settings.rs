use std::convert::Infallible;

use clap::value_parser;
use simulate_common::api::Id;

use super::access::owner_of;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Research API")]
pub struct ResearchSettings {
    /// The owners' bearer keys, separated by commas. Without any, only `serve` on a loopback address is open
    #[arg(long, env = "SIMULATE_API_KEYS", value_name = "KEYS", hide_env_values = true, value_parser = owners)]
    pub api_keys: Option<Owners>,

    /// Requests a second that each gateway takes from one owner, and from all without a key. More get 429
    #[arg(long, env = "SIMULATE_RESEARCH_RATE", value_name = "COUNT", default_value_t = 5000)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub research_rate: u32,

    /// The largest request body. A larger one gets 413
    #[arg(long, env = "SIMULATE_MAX_RESEARCH_BODY_BYTES", value_name = "BYTES", default_value_t = 64 << 10)]
    pub max_research_body_bytes: usize,

    /// Environments in one batch
    #[arg(long, env = "SIMULATE_MAX_RESEARCH_BATCH", value_name = "COUNT", default_value_t = 32)]
    pub max_research_batch: usize,

    /// Exports, suites and replays that may be re-simulated at once. Further ones get 503
    #[arg(long, env = "SIMULATE_MAX_SIMULATIONS", value_name = "COUNT", default_value_t = 16)]
    #[arg(value_parser = value_parser!(u8).range(1..))]
    pub max_simulations: u8,

    /// Only this machine can reach the server, so it needs no keys unless some are set.
    #[arg(skip)]
    pub is_private: bool,
}

/// The keys' hashes. The keys themselves are not kept.
#[derive(Clone, Debug, Default)]
pub struct Owners(pub Vec<Id>);

/// It never fails, since the message would show the keys.
fn owners(keys: &str) -> Result<Owners, Infallible> {
    let keys = keys.split(',').map(str::trim).filter(|key| !key.is_empty());
    Ok(Owners(keys.map(|key| owner_of(key.as_bytes())).collect()))
}
