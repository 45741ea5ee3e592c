//! Runs a shard's share of a request. Operations that can affect each other form a family and run in order;
//! families run side by side, which gives the results of running everything in order.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use futures::future::join_all;
use rustc_hash::{FxHashMap, FxHashSet};
use simulate_common::api::{ApiError, Code, Command, Operation, Steps, Work};
use simulate_proto::{OperationResult, Refusal};

use crate::attempt::Attempt;
use crate::kinds;
use crate::txn::Txn;

/// Operations, each with its place in the work.
type Family = Vec<(usize, Operation)>;

/// `continuing` says that the attempt has earlier work, which these operations may touch again.
pub async fn run(
    attempt: &mut Attempt,
    work: Work,
    continuing: bool,
) -> Result<Vec<OperationResult>, Refusal> {
    let Work { operations, atomic, format, entropy, max_steps, time_limit } = work;
    let context = attempt.context(format, entropy, time_limit);
    let mut results = vec![OperationResult::default(); operations.len()];

    let mut loader = attempt.txn(&context, |_| false);
    let made: FxHashSet<_> = operations.iter().filter_map(|operation| operation.makes).collect();
    let stored: Vec<_> =
        operations.iter().map(|operation| operation.id).filter(|id| !made.contains(id)).collect();
    // A failure is the transaction's fault too, which `absorb` reports.
    drop(loader.prefetch(stored).await);
    attempt.absorb(loader)?;

    let families = group(operations, max_steps).into_iter().map(|family| {
        let ids = || family.iter().flat_map(|(_, operation)| operation.ids());
        let mut txn = attempt
            .txn(&context, |earlier| continuing && ids().any(|id| id.lock_key() == earlier.lock_key()));
        txn.steps_left = max_steps;
        run_family(txn, family, atomic)
    });
    let families: Vec<_> = families.collect();
    for (txn, family_results) in join_all(families).await {
        attempt.absorb(txn)?;
        for (place, result) in family_results {
            results[place] = result;
        }
    }
    Ok(results)
}

fn group(operations: Vec<Operation>, max_steps: u64) -> Vec<Family> {
    let most_steps = operations.iter().fold(0, |total: u64, operation| match operation.command.steps() {
        Steps::Free => total,
        Steps::Submitted(steps) | Steps::AtMost(steps) => total.saturating_add(steps),
    });
    // Whatever draws on a budget that may run out is one family, so the budget bounds the work that is done.
    if most_steps > max_steps {
        return vec![operations.into_iter().enumerate().collect()];
    }
    let mut families: Vec<Family> = Vec::with_capacity(operations.len());
    let mut family_of = FxHashMap::with_capacity_and_hasher(operations.len(), Default::default());
    for (place, operation) in operations.into_iter().enumerate() {
        let family = *family_of.entry(operation.id.lock_key()).or_insert(families.len());
        if let Some(made) = operation.makes {
            family_of.insert(made.lock_key(), family);
        }
        match families.get_mut(family) {
            Some(family) => family.push((place, operation)),
            None => families.push(vec![(place, operation)]),
        }
    }
    families
}

async fn run_family(mut txn: Txn, family: Family, atomic: bool) -> (Txn, Vec<(usize, OperationResult)>) {
    let mut results = Vec::with_capacity(family.len());
    for (place, operation) in family {
        // Looking for a saved reply is not part of the user's batch, so finding none stops nothing.
        let is_users = !matches!(operation.command, Command::Reply(_));
        let result = match may_start(&txn, &operation, is_users) {
            Ok(()) => AssertUnwindSafe(kinds::execute(&mut txn, operation)).catch_unwind().await,
            Err(error) => Ok(Err(error)),
        };
        let result = result.unwrap_or_else(|_| Err(txn.panicked()));
        let (steps, failed) = (std::mem::take(&mut txn.steps_taken), result.is_err());
        // Past the budget the gateway runs the request again, so there is no use in going on.
        let crossed =
            steps > txn.steps_left || result.as_ref().is_err_and(|e| e.code == Code::StepBudgetExceeded);
        txn.steps_left = txn.steps_left.saturating_sub(steps);
        let body = result.unwrap_or_else(|error| serde_json::to_vec(&error).expect("an error is plain data"));
        results.push((place, OperationResult { body: body.into(), failed, steps }));
        if crossed || txn.fault.is_some() || (atomic && failed && is_users) {
            break;
        }
    }
    (txn, results)
}

fn may_start(txn: &Txn, operation: &Operation, is_users: bool) -> Result<(), ApiError> {
    // The first operation always starts, so that every request makes progress.
    if is_users && operation.index > 0 && txn.context.out_of_time() {
        let limit = humantime::format_duration(txn.context.time_limit);
        return Err(
            Code::TimeBudgetExceeded.because(format!("the request's {limit} had passed: send this again"))
        );
    }
    match operation.command.steps() {
        Steps::Submitted(steps) if steps > txn.steps_left => {
            Err(Code::StepBudgetExceeded.because("too many steps"))
        }
        _ => Ok(()),
    }
}
