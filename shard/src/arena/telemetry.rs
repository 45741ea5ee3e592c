//! The arena's instruments. Only the shard that runs the arena has anything to report.

use std::sync::{Arc, LazyLock};

use opentelemetry::KeyValue;
use opentelemetry::metrics::Counter;
use simulate_common::telemetry::{counter, counter_by, gauge, label};
use simulate_games::arena::{Mode, TableList};

use crate::shard::Shard;

const MODES: [Mode; 2] = [Mode::Casual, Mode::Ranked];

static HANDS: LazyLock<Counter<u64>> =
    LazyLock::new(|| counter_by("simulate_arena_hands", "Hands that have ended", "mode", MODES.map(label)));
static MISSES: LazyLock<Counter<u64>> =
    LazyLock::new(|| counter("simulate_arena_missed_decisions", "Decisions whose time ran out"));

pub fn watch(shard: &Arc<Shard>) {
    LazyLock::force(&HANDS);
    MISSES.add(0, &[]);
    by_mode(shard, "simulate_arena_tables", "Open tables", |list, mode| {
        list.tables.iter().filter(|table| table.mode == mode).count()
    });
    by_mode(shard, "simulate_arena_seated_agents", "Agents that hold a seat", |list, mode| {
        list.tables.iter().filter(|table| table.mode == mode).map(|table| table.external_agents).sum()
    });
    by_mode(shard, "simulate_arena_queued_agents", "Agents that wait for a seat", |list, mode| match mode {
        Mode::Casual => list.queued.casual,
        Mode::Ranked => list.queued.ranked,
    });
}

fn by_mode(
    shard: &Arc<Shard>,
    name: &'static str,
    about: &'static str,
    count: fn(&TableList, Mode) -> usize,
) {
    gauge(name, about, shard, move |shard, gauge| {
        let live = shard.arena.running();
        for mode in MODES {
            let count = live.as_ref().and_then(|live| Some(count(live.occupancy.lock().as_ref()?, mode)));
            gauge.observe(count.unwrap_or(0) as u64, &[KeyValue::new("mode", label(mode))]);
        }
    });
}

pub fn hand_ended(mode: Mode) {
    HANDS.add(1, &[KeyValue::new("mode", label(mode))]);
}

pub fn decision_missed() {
    MISSES.add(1, &[]);
}
