//! The shard's side of the gRPC contract.

use std::sync::Arc;
use std::time::Duration;

use opentelemetry::context::FutureExt;
use simulate_common::api::{Query, Work};
use simulate_proto::refusal::Reason;
use simulate_proto::shard_server::{self, ShardServer};
use simulate_proto::{
    Answer, Done, Finding, MAX_MESSAGE_BYTES, Question, Refusal, Step, answer, finding, step,
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};

use crate::attempt::Attempt;
use crate::shard::Shard;
use crate::{kinds, run, telemetry};

/// Beyond the time that its other shards may take, how long a gateway that still answers pings may hold locks.
const GATEWAY_PATIENCE: Duration = Duration::from_secs(60);

pub struct Service(Arc<Shard>);

pub fn service(shard: Arc<Shard>) -> ShardServer<Service> {
    ShardServer::new(Service(shard)).max_decoding_message_size(MAX_MESSAGE_BYTES)
}

type Answers = mpsc::Sender<Result<Answer, Status>>;

#[tonic::async_trait]
impl shard_server::Shard for Service {
    type AttemptStream = ReceiverStream<Result<Answer, Status>>;

    async fn attempt(
        &self,
        request: Request<Streaming<Step>>,
    ) -> Result<Response<Self::AttemptStream>, Status> {
        let (answers, stream) = mpsc::channel(1);
        let (shard, trace) = (self.0.clone(), telemetry::attempt(request.metadata()));
        let attempt = async move {
            if let Err(refusal) = converse(shard, request.into_inner(), &answers).await {
                telemetry::refused(&refusal);
                drop(answers.send(Ok(Answer { answer: Some(answer::Answer::Refusal(refusal)) })).await);
            }
        };
        // A task of its own, which a gateway that goes away cannot cancel in the middle of a change.
        tokio::spawn(attempt.with_context(trace));
        Ok(Response::new(ReceiverStream::new(stream)))
    }

    async fn ask(&self, request: Request<Question>) -> Result<Response<Finding>, Status> {
        let finding = find(&self.0, request.get_ref()).await.unwrap_or_else(finding::Finding::Refusal);
        Ok(Response::new(Finding { finding: Some(finding) }))
    }
}

async fn find(shard: &Arc<Shard>, question: &Question) -> Result<finding::Finding, Refusal> {
    let result = kinds::answer(shard, Query::decode(&question.query).map_err(unreadable)?).await?;
    Ok(match result {
        Ok(body) => finding::Finding::Body(body.into()),
        Err(error) => {
            finding::Finding::Error(serde_json::to_vec(&error).expect("an error is plain data").into())
        }
    })
}

/// The decoder's message could quote a user's text, and says nothing that would help them.
fn unreadable<E>(_: E) -> Refusal {
    Reason::Unavailable.because("a shard runs an older release, which lacks this request")
}

async fn converse(shard: Arc<Shard>, mut steps: Streaming<Step>, answers: &Answers) -> Result<(), Refusal> {
    let Some(step::Step::Run(mut run)) = next(&mut steps, GATEWAY_PATIENCE).await else { return Ok(()) };
    let overloaded = |_| Reason::Unavailable.because("a shard has too many requests waiting");
    let _admitted = shard.admission.try_acquire().map_err(overloaded)?;
    let (keys, wait) = (std::mem::take(&mut run.locks), Duration::from_millis(run.lock_wait_ms));
    let mut attempt = tokio::select! {
        attempt = Attempt::begin(&shard, keys, wait) => attempt?,
        () = answers.closed() => return Ok(()),
    };

    loop {
        if run.restart {
            attempt.undo();
        }
        let work = Work::decode(&run.work).map_err(unreadable)?;
        let patience = GATEWAY_PATIENCE.saturating_add(work.time_limit.saturating_mul(4));
        let results = run::run(&mut attempt, work).await?;
        if answers.is_closed() {
            return Ok(());
        }
        let writes = attempt.offer().into_iter().map(Into::into).collect();
        drop(answers.send(Ok(Answer { answer: Some(answer::Answer::Done(Done { results, writes })) })).await);
        match next(&mut steps, patience).await {
            Some(step::Step::Run(more)) => run = more,
            Some(step::Step::Outcome(outcome)) if outcome.committed => {
                break attempt.committed(&outcome.positions);
            }
            Some(step::Step::Outcome(_)) => break attempt.undo(),
            None => break,
        }
    }
    Ok(())
}

/// `None` when the stream has ended, broken or fallen silent.
async fn next(steps: &mut Streaming<Step>, patience: Duration) -> Option<step::Step> {
    tokio::time::timeout(patience, steps.message()).await.ok()?.ok()??.step
}
