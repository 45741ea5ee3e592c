//! The shard's instruments, which `docs/monitoring.md` lists. They are recorded once an attempt, never once a move.

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use opentelemetry::metrics::{Counter, Histogram};
use opentelemetry::trace::{SpanKind, TraceContextExt};
use opentelemetry::{Context, KeyValue, global};
use opentelemetry_http::HeaderExtractor;
use simulate_common::api::Kind;
use simulate_common::store::Owner;
use simulate_common::telemetry::{counter_by, gauge, label, seconds, span, stage};
use simulate_games::{GAMES, fighter};
use simulate_proto::Refusal;
use tonic::metadata::MetadataMap;

use crate::shard::Shard;

struct Instruments {
    steps: Counter<u64>,
    lock_wait: Histogram<f64>,
    refusals: Counter<u64>,
    takeovers: Counter<u64>,
    expired: Counter<u64>,
}

static INSTRUMENTS: LazyLock<Instruments> = LazyLock::new(|| Instruments {
    steps: counter_by(
        "simulate_steps",
        "Committed steps",
        "game",
        GAMES.iter().map(|game| game.name).chain([fighter::NAME]),
    ),
    lock_wait: seconds("simulate_lock_wait", "Time that an attempt waited for its locks"),
    refusals: counter_by(
        "simulate_refused_attempts",
        "Attempts that a shard turned back",
        "reason",
        ["not_mine", "contended", "unavailable", "internal"],
    ),
    takeovers: counter_by(
        "simulate_takeovers",
        "Partitions leased, by who held them before",
        "from",
        ["nobody", "dead_shard", "itself"],
    ),
    expired: counter_by(
        "simulate_expired",
        "Things whose idle time ran out",
        "kind",
        Kind::ALL.iter().map(label),
    ),
});

pub fn watch(shard: &Arc<Shard>) {
    LazyLock::force(&INSTRUMENTS);
    crate::arena::telemetry::watch(shard);
    gauge("simulate_partitions", "Partitions that this shard serves", shard, |shard, gauge| {
        gauge.observe(shard.serving().len() as u64, &[]);
    });
    gauge("simulate_actors", "Matches and other things that are awake", shard, |shard, gauge| {
        gauge.observe(shard.actors.count() as u64, &[]);
    });
    let pools = || Kind::ALL.iter().map(|kind| (kind.pool(), [KeyValue::new("pool", label(kind.pool()))]));
    gauge("simulate_stored", "What this shard's partitions hold", shard, move |shard, gauge| {
        pools().for_each(|(pool, labels)| gauge.observe(shard.usage(pool), &labels));
    });
    gauge("simulate_capacity", "What this shard's partitions may hold", shard, move |shard, gauge| {
        pools().for_each(|(pool, labels)| gauge.observe(shard.settings.capacity(pool).0, &labels));
    });
}

/// Steps by game, which count only once they are committed.
#[derive(Default)]
pub struct StepTally(Vec<(&'static str, u64)>);

impl StepTally {
    pub fn add(&mut self, game: &'static str, steps: u64) {
        match self.0.iter_mut().find(|(counted, _)| *counted == game) {
            Some((_, total)) => *total += steps,
            None => self.0.push((game, steps)),
        }
    }

    pub fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(game, steps)| self.add(game, steps));
    }

    pub fn record(&self) {
        self.0
            .iter()
            .for_each(|(game, steps)| INSTRUMENTS.steps.add(*steps, &[KeyValue::new("game", *game)]));
    }
}

/// The span of one attempt, within its gateway's trace.
pub fn attempt(metadata: &MetadataMap) -> Context {
    let gateway =
        global::get_text_map_propagator(|propagator| propagator.extract(&HeaderExtractor(metadata.as_ref())));
    if gateway.has_active_span() { span(&gateway, "attempt", SpanKind::Server) } else { gateway }
}

pub async fn lock_wait<T>(locking: impl Future<Output = T>) -> T {
    let (_stage, started) = (stage("lock", SpanKind::Internal), Instant::now());
    let locked = locking.await;
    INSTRUMENTS.lock_wait.record(started.elapsed().as_secs_f64(), &[]);
    locked
}

pub fn run(operations: usize) -> Context {
    let stage = stage("run", SpanKind::Internal);
    stage.span().set_attribute(KeyValue::new("simulate.operations", operations as i64));
    stage
}

pub fn refused(refusal: &Refusal) {
    let reason = label(refusal.reason());
    tracing::debug!(reason, "refused an attempt");
    Context::current().span().set_attribute(KeyValue::new("simulate.refusal", reason.clone()));
    INSTRUMENTS.refusals.add(1, &[KeyValue::new("reason", reason)]);
}

pub fn took_over(shard: &Shard, before: Option<&Owner>) {
    let from = match before {
        None => "nobody",
        Some(owner) if owner.address == shard.address => "itself",
        Some(_) => "dead_shard",
    };
    INSTRUMENTS.takeovers.add(1, &[KeyValue::new("from", from)]);
}

pub fn expired(kinds: &[Kind]) {
    for kind in Kind::ALL {
        let count = kinds.iter().filter(|expired| *expired == kind).count();
        INSTRUMENTS.expired.add(count as u64, &[KeyValue::new("kind", label(kind))]);
    }
}
