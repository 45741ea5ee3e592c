//! A request's operations, and the rules that only the whole list can decide: `atomic` and the step budget.

use bytes::Bytes;
use simulate_common::api::{ApiError, Code, Format, Operation, Steps};
use simulate_proto::OperationResult;

pub struct Batch {
    /// An error is an operation that failed before it could be sent.
    operations: Vec<Result<Operation, ApiError>>,
    pub atomic: bool,
    pub format: Format,
}

/// What running the operations one by one would have given.
pub struct Ran {
    pub results: Vec<Result<Bytes, ApiError>>,
    pub steps: u64,
    /// An atomic batch failed, and nothing is saved.
    pub rolled_back: bool,
}

impl Ran {
    /// The result of a batch of one.
    pub fn only(mut self) -> Result<Bytes, ApiError> {
        self.results.swap_remove(0)
    }
}

impl Batch {
    pub fn new(mut operations: Vec<Result<Operation, ApiError>>, atomic: bool, format: Format) -> Self {
        for (index, operation) in operations.iter_mut().enumerate() {
            if let Ok(operation) = operation {
                operation.index = index;
            }
        }
        Self { operations, atomic, format }
    }

    pub fn single(operation: Operation) -> Self {
        Self::new(vec![Ok(operation)], false, Format::SINGLE)
    }

    pub fn len(&self) -> usize {
        self.operations.len()
    }

    /// The operations to send, when those that take steps are refused from `cutoff` on.
    pub fn runnable(&self, cutoff: usize) -> impl Iterator<Item = &Operation> {
        let allowed = self.operations.iter().map(move |operation| {
            operation.as_ref().ok().filter(|it| it.index < cutoff || it.command.steps() == Steps::Free)
        });
        allowed.take_while(|operation| operation.is_some() || !self.atomic).flatten()
    }

    /// The first operation before `cutoff` that crosses the budget, given the results so far.
    pub fn crossing(&self, results: &[OperationResult], cutoff: usize, max_steps: u64) -> Option<usize> {
        let mut steps_left = max_steps;
        for operation in self.runnable(cutoff) {
            let result = &results[operation.index];
            let wanted =
                if let Steps::Submitted(all) = operation.command.steps() { all } else { result.steps };
            if wanted > steps_left {
                return Some(operation.index);
            }
            steps_left -= result.steps;
            if self.atomic && result.failed {
                break;
            }
        }
        None
    }

    pub fn conclude(&self, results: Vec<OperationResult>, cutoff: usize, max_steps: u64) -> Ran {
        let (mut steps, mut failed_at) = (0, None);
        let concluded =
            self.operations.iter().zip(results).enumerate().map(|(index, (operation, result))| {
                let result = match (operation, failed_at) {
                    (_, Some(failed)) => {
                        Err(Code::Skipped.because(format!("operation {failed} of this atomic batch failed")))
                    }
                    (Err(error), _) => Err(error.clone()),
                    (Ok(operation), _) if index >= cutoff && operation.command.steps() != Steps::Free => {
                        Err(over_budget(max_steps))
                    }
                    (Ok(_), _) => {
                        steps += result.steps;
                        read_result(result)
                    }
                };
                if self.atomic && result.is_err() {
                    failed_at.get_or_insert(index);
                }
                result
            });
        let results = concluded.collect();
        Ran { results, steps, rolled_back: failed_at.is_some() }
    }
}

pub fn read_result(result: OperationResult) -> Result<Bytes, ApiError> {
    if !result.failed {
        return Ok(result.body);
    }
    let unknown =
        |_| Code::Internal.because("a shard of a later release refused this for a reason unknown here");
    Err(serde_json::from_slice(&result.body).unwrap_or_else(unknown))
}

fn over_budget(max_steps: u64) -> ApiError {
    Code::StepBudgetExceeded.because(format!(
        "a request may take {max_steps} actions and rollout moves in all: send fewer, or give rollouts 'steps'"
    ))
}
