//! The operations on a vector.

mod entity;
mod json;
mod memory;
mod packed;
mod threads;

use simulate_common::api::vectors::{CreateVector, FrameFormat, VectorCommand};
use simulate_common::api::{ApiError, Code, Id};
use simulate_games::vector::{Halt, MAX_SKIPPED_EPISODES};

use self::entity::{Plan, Request, Vector};
use self::memory::Memory;
use crate::entity::Journal;
use crate::txn::{Context, Effort, Txn};

pub async fn execute(
    txn: &mut Txn,
    index: usize,
    id: Id,
    command: VectorCommand,
) -> Result<Vec<u8>, ApiError> {
    match command {
        VectorCommand::Create(request) => create(txn, index, id, *request).await,
        VectorCommand::Get => {
            txn.call(id, Effort::Light, move |vector: &mut Vector, _, _| Ok(json::description(vector, id)))
                .await
        }
        VectorCommand::Frame(format) => {
            txn.call(id, Effort::Heavy, move |vector: &mut Vector, _, context| {
                check_size(vector, format, context).map(|()| frame(vector, format))
            })
            .await
        }
        VectorCommand::Step { actions, expect_step, format } => {
            advance(txn, id, Request::Step(actions), expect_step.map(|step| step.0), format).await
        }
        VectorCommand::Reset(reset, format) => {
            let request = Request::Reset(reset.seed.map(|seed| seed.0));
            advance(txn, id, request, reset.expect_step.map(|step| step.0), format).await
        }
        VectorCommand::Delete => {
            delete(txn, id).await.map(|()| format!(r#"{{"id":"{id}","deleted":true}}"#).into_bytes())
        }
    }
}

async fn create(txn: &mut Txn, index: usize, id: Id, request: CreateVector) -> Result<Vec<u8>, ApiError> {
    let plan = Plan::new(request, txn.context.seed(index), &txn.context)?;
    // First, so that no game is built without room for it.
    txn.create(Memory::id_for(id), Memory::First { bytes: plan.memory_bytes() })?;
    let built = txn.compute(move |context| Vector::start(plan, context).map_err(halted)).await;
    let created = built.and_then(|vector| {
        let description = json::description(&vector, id);
        txn.create(id, vector).map(|()| description)
    });
    if created.is_err() {
        txn.delete(Memory::id_for(id)).await?;
    }
    created
}

pub async fn delete(txn: &mut Txn, id: Id) -> Result<(), ApiError> {
    txn.delete(id).await?;
    txn.delete(Memory::id_for(id)).await
}

async fn advance(
    txn: &mut Txn,
    id: Id,
    request: Request,
    expect_step: Option<u64>,
    format: FrameFormat,
) -> Result<Vec<u8>, ApiError> {
    let job = move |vector: &mut Vector, journal: &mut Journal<Vector>, context: &Context| {
        check_size(vector, format, context)?;
        let outcome = if vector.is_repeat(&request, expect_step)? {
            Ok(())
        } else {
            vector.run(&request, journal, context)?
        };
        Ok(outcome.map(|()| frame(vector, format)))
    };
    txn.call(id, Effort::Heavy, job).await?.map_err(|halt| {
        txn.forget(id);
        halted(halt)
    })
}

fn frame(vector: &Vector, format: FrameFormat) -> Vec<u8> {
    match format {
        FrameFormat::Safetensors => packed::frame(vector),
        FrameFormat::Json => json::frame(vector),
    }
}

fn check_size(vector: &Vector, format: FrameFormat, context: &Context) -> Result<(), ApiError> {
    let layout = &vector.rules.layout;
    let (cells, most) =
        (vector.about.count * (layout.bits + layout.amounts), context.shard.settings.max_json_cells);
    if format == FrameFormat::Json && cells > most {
        return Err(Code::BatchTooLarge.because(format!(
            "this vector's observations have {cells} cells, and JSON carries at most {most}: \
             ask for format=safetensors, or use fewer games"
        )));
    }
    Ok(())
}

fn halted(halt: Halt) -> ApiError {
    match halt {
        Halt::OutOfTime => Code::TimeBudgetExceeded
            .because("the time limit passed, and nothing was applied: use fewer games, or quicker bots"),
        Halt::NeverToMove => Code::InvalidConfig.because(format!(
            "{MAX_SKIPPED_EPISODES} episodes in a row ended before you had a move: choose other options or agents"
        )),
    }
}
