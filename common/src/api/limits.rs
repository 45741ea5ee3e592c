//! The limits on one request.

use std::time::Duration;

/// Agents' names and labels are repeated in every reply that mentions them.
pub const MAX_NAME_CHARS: usize = 64;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits on one request")]
pub struct Limits {
    /// Operations in a batch
    #[arg(long, env = "SIMULATE_MAX_OPERATIONS", default_value_t = 1000)]
    pub max_operations: usize,

    /// Actions plus rollout moves
    #[arg(long, env = "SIMULATE_MAX_STEPS", default_value_t = 20_000)]
    pub max_steps: u64,

    /// Work on a shard, after which rollouts stop and nothing more is started
    #[arg(long, env = "SIMULATE_TIME_LIMIT", default_value = "25s", value_parser = humantime::parse_duration)]
    pub time_limit: Duration,

    /// New matches that go to one partition before the next is used. More make commits cheaper; fewer spread load
    #[arg(long, env = "SIMULATE_CREATES_PER_PARTITION", default_value_t = 128)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    pub creates_per_partition: u16,
}
