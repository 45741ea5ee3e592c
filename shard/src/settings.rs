use std::time::Duration;

use simulate_common::store::Pool;

use crate::arena::TableSettings;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Shard")]
pub struct ShardSettings {
    /// How long a match may be idle before it is deleted
    #[arg(long, env = "SIMULATE_MATCH_TTL", default_value = "7d", value_parser = lifetime)]
    pub match_ttl: Duration,

    /// Stored matches on this shard, beyond which creating one answers `capacity`
    #[arg(long, env = "SIMULATE_MAX_MATCHES", default_value_t = 2_000_000)]
    pub max_matches: u64,

    /// How long a research environment may be idle before it is closed
    #[arg(long, env = "SIMULATE_ENVIRONMENT_TTL", default_value = "30m", value_parser = lifetime)]
    pub environment_ttl: Duration,

    /// Research environments on this shard, beyond which creating one answers 503
    #[arg(long, env = "SIMULATE_MAX_ENVIRONMENTS", default_value_t = 256)]
    pub max_environments: u64,

    /// Research environments of one owner, in the whole cluster, beyond which creating one answers 429
    #[arg(long, env = "SIMULATE_MAX_OWNER_ENVIRONMENTS", default_value_t = 32)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    pub max_owner_environments: u64,
    /// Matches that one session may schedule, and openings that it may list
    #[arg(long, env = "SIMULATE_MAX_SESSION_MATCHES", default_value_t = 100_000)]
    pub max_session_matches: u64,

    /// Matches that one `next` may start
    #[arg(long, env = "SIMULATE_MAX_NEXT_COUNT", default_value_t = 1000)]
    pub max_next_count: u64,

    /// A session's results in one page
    #[arg(long, env = "SIMULATE_MAX_RESULTS_PAGE", default_value_t = 10_000)]
    pub max_results_page: u64,

    #[command(flatten)]
    pub exports: crate::exports::ExportSettings,

    /// Actors kept in memory; the longest idle sleep in the store
    #[arg(long, env = "SIMULATE_MAX_ACTORS", default_value_t = 32_768)]
    pub max_actors: usize,

    /// Requests that may run or wait for locks at once
    #[arg(long, env = "SIMULATE_MAX_ATTEMPTS", default_value_t = 8192)]
    pub max_attempts: usize,

    /// How long a reply is replayed under its Idempotency-Key
    #[arg(long, env = "SIMULATE_REPLY_TTL", default_value = "10m", value_parser = lifetime)]
    pub reply_ttl: Duration,

    /// Bytes of storage for the replies that this shard keeps under an Idempotency-Key
    #[arg(long, env = "SIMULATE_MAX_REPLY_BYTES", default_value_t = 256 << 20)]
    pub max_reply_bytes: u64,

    /// How long a vector may be idle before it is deleted, unless --match-ttl is shorter
    #[arg(long, env = "SIMULATE_VECTOR_TTL", default_value = "24h", value_parser = lifetime)]
    pub vector_ttl: Duration,

    /// Games in one vector. Each also counts towards --max-matches
    #[arg(long, env = "SIMULATE_MAX_VECTOR_GAMES", default_value_t = 65_536)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=simulate_games::vector::MAX_GAMES as i64))]
    pub max_vector_games: u32,

    /// Bytes of memory that this shard's vectors may claim together
    #[arg(long, env = "SIMULATE_MAX_VECTOR_BYTES", default_value_t = 4 << 30)]
    pub max_vector_bytes: u64,

    /// Cells of observations in a vector's frame, when it is asked for as JSON
    #[arg(long, env = "SIMULATE_MAX_JSON_CELLS", default_value_t = 1 << 23)]
    pub max_json_cells: usize,

    #[command(flatten)]
    pub(crate) arena: TableSettings,
}

impl ShardSettings {
    /// A pool's size, and what it counts.
    pub(crate) fn capacity(&self, pool: Pool) -> (u64, &'static str) {
        match pool {
            Pool::ArenaNotes => (self.arena.poker_max_notes, "challenges, invitations and rate counters"),
            Pool::Matches => (self.max_matches, "matches"),
            Pool::Environments => (self.max_environments, "research environments"),
            Pool::ReplyBytes => (self.max_reply_bytes, "bytes of replies under an Idempotency-Key"),
            Pool::VectorBytes => (self.max_vector_bytes, "bytes of vectors"),
        }
    }
}

pub(crate) fn lifetime(text: &str) -> Result<Duration, String> {
    const CENTURY: Duration = Duration::from_hours(100 * 366 * 24);
    let lifetime = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let sensible = (Duration::from_secs(1)..=CENTURY).contains(&lifetime);
    sensible.then_some(lifetime).ok_or_else(|| "it must be from 1s to 100years".to_owned())
}
