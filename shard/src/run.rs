//! Runs a shard's share of a request. Operations can affect each other only within a partition, so each lane runs
//! its own in order, beside the other lanes, and the results are those of running everything in order.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use simulate_common::api::{ApiError, Code, Command, Id, Operation, Work};
use simulate_games::prefetch::prefetch;
use simulate_proto::{Block, BlockWriter, Refusal};

use crate::actor::Footprint;
use crate::attempt::Attempt;
use crate::kinds;
use crate::txn::{Context, Txn, panicked};

/// Actors that are looked up together: few enough that what was read of them is still in the cache for their turn.
const LOOKAHEAD: usize = 16;

pub async fn run(attempt: &mut Attempt, work: Work) -> Result<Vec<Block>, Refusal> {
    let Work { operations, atomic, format, entropy, budgets, time_limit } = work;
    let _span = crate::telemetry::run(operations.len());
    let context = attempt.context(format, entropy, time_limit);
    let (lanes, partitions) = (&context.shard.lanes, context.shard.store.partitions());
    let lane_of = |id: Id| lanes.of(id.partition(partitions));

    let mut loader = attempt.txn(&context, |_| false);
    let made: FxHashSet<_> = operations.iter().filter_map(|operation| operation.makes).collect();
    let stored: Vec<_> =
        operations.iter().map(|operation| operation.id).filter(|id| !made.contains(id)).collect();
    // A failure is the transaction's fault too, which `absorb` reports.
    drop(loader.prefetch(stored).await);
    attempt.absorb(loader)?;

    let mut counts = vec![0; lanes.count()];
    operations.iter().for_each(|operation| counts[lane_of(operation.id)] += 1);
    let mut shares: Vec<Vec<Operation>> = counts.into_iter().map(Vec::with_capacity).collect();
    operations.into_iter().for_each(|operation| shares[lane_of(operation.id)].push(operation));
    let mut running = Vec::new();
    for (lane, share) in shares.into_iter().enumerate().filter(|(_, share)| !share.is_empty()) {
        // A copy, since every job counts a reference to it, and cores would fight over a shared count.
        let mut txn = attempt.txn(&Arc::new(Context::clone(&context)), |earlier| lane_of(earlier) == lane);
        // Each lane may use the whole of each budget: only the gateway can add them up.
        txn.left = budgets;
        running.push(lanes.spawn(lane, run_in_order(txn, share, atomic)));
    }

    // Every lane is waited for, since its checkouts must be back before the attempt can be undone.
    let (mut results, mut outcome) = (Vec::new(), Ok(()));
    for task in running {
        outcome = outcome.and(task.await.map_err(|_| panicked()).and_then(|(txn, done)| {
            results.extend(done);
            attempt.absorb(txn)
        }));
    }
    outcome.map(|()| results)
}

async fn run_in_order(mut txn: Txn, operations: Vec<Operation>, atomic: bool) -> (Txn, Vec<Block>) {
    txn.checkouts.reserve(operations.len());
    let mut results = BlockWriter::default();
    let (mut operations, mut footprints) = (operations.into_iter(), Vec::new().into_iter());
    while let Some(operation) = operations.next() {
        if footprints.as_slice().is_empty() {
            footprints =
                txn.footprints(&operations.as_slice()[..operations.len().min(LOOKAHEAD)]).into_iter();
        }
        // The next actor's memory arrives while this one works.
        footprints.next().inspect(Footprint::prefetch);
        // Looking for a saved reply is not part of the user's batch, so finding none stops nothing.
        let is_users = !matches!(operation.command, Command::Reply(_));
        let (index, demands) = (operation.index, operation.command.demands());
        let result = match may_start(&txn, &operation, is_users) {
            Ok(()) => kinds::execute(&mut txn, operation).await,
            Err(error) => Err(error),
        };
        let (steps, failed) = (std::mem::take(&mut txn.steps_taken), result.is_err());
        let body = result.unwrap_or_else(|error| serde_json::to_vec(&error).expect("an error is plain data"));
        let crossed = txn.left.charge(&demands, steps, body.len()).err();
        crossed.into_iter().for_each(|budget| txn.left[budget] = 0);
        // There is no use in going on with what the gateway will undo.
        let doomed = crossed.is_some_and(|budget| atomic || budget.needs_undo());
        results.push(index, body, failed, steps);
        prefetch(results.spare());
        if doomed || txn.fault.is_some() || (atomic && failed && is_users) {
            break;
        }
        // Operations on new entities never wait, and would keep the lane from other requests.
        tokio::task::coop::consume_budget().await;
    }
    (txn, results.finish())
}

fn may_start(txn: &Txn, operation: &Operation, is_users: bool) -> Result<(), ApiError> {
    // The first operation always starts, so that every request makes progress.
    if is_users && operation.index > 0 && txn.context.out_of_time() {
        let limit = humantime::format_duration(txn.context.time_limit);
        return Err(
            Code::TimeBudgetExceeded.because(format!("the request's {limit} had passed: send this again"))
        );
    }
    txn.left.admit(&operation.command.demands()).map_err(|budget| budget.exceeded(txn.left[budget]))
}
