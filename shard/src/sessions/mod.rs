//! The operations on a session. Its matches share its lock, so a result commits with the move that gave it.

mod create;
mod entity;
mod next;
mod replies;

use simulate_common::api::sessions::{CreateSession, Results, SessionCommand};
use simulate_common::api::{ApiError, Code, Id};
use simulate_proto::refusal::Reason;

pub use self::entity::{News, Session};
use crate::matches;
use crate::txn::{Context, Effort, Txn};

const USUAL_PAGE: u64 = 1000;

pub async fn execute(
    txn: &mut Txn,
    index: usize,
    id: Id,
    command: SessionCommand,
) -> Result<Vec<u8>, ApiError> {
    match command {
        SessionCommand::Create(request) => create(txn, index, id, *request).await,
        SessionCommand::Next(request) => next::next(txn, id, request).await,
        SessionCommand::Get(request) => {
            let with_report = request.report.unwrap_or(true);
            read(txn, id, move |session, context| Ok(session.reply(id, with_report, context.format))).await
        }
        SessionCommand::Results(request) => results(txn, id, request).await,
        SessionCommand::Delete(_) => delete(txn, id).await.map(|()| br#""deleted":true"#.to_vec()),
    }
}

/// Looks at a session, once its matches' deadlines have taken effect.
pub async fn read<R: Send + 'static>(
    txn: &mut Txn,
    id: Id,
    job: impl FnOnce(&Session, &Context) -> Result<R, ApiError> + Send + 'static,
) -> Result<R, ApiError> {
    enforce_deadlines(txn, id).await?;
    txn.call(id, Effort::Heavy, move |session: &mut Session, _, context| job(session, context)).await
}

/// Tells a session of an operation on one of its unfinished matches, which also keeps it alive.
pub async fn tell(txn: &mut Txn, id: Id, news: News) {
    let told = txn.call(id, Effort::Light, move |session: &mut Session, journal, context| {
        session.hear(news, context.now_ms, journal);
        Ok(())
    });
    // A damaged session would never hear of the move. One that was deleted while damaged has left its matches behind.
    if let Err(error) = told.await
        && error.code != Code::NotFound
    {
        txn.abandon(Reason::Unavailable.because(error.message));
    }
}

/// Deletes a session with its unfinished matches.
pub async fn delete(txn: &mut Txn, id: Id) -> Result<(), ApiError> {
    let listed =
        txn.call(id, Effort::Light, |session: &mut Session, _, _| Ok(session.active_ids().collect()));
    // A damaged session can still be deleted, though its matches cannot be found.
    let active: Vec<_> = listed.await.unwrap_or_default();
    txn.delete(id).await?;
    txn.prefetch(active.iter().copied()).await?;
    for unfinished in active {
        // One that the store has lost needs no deleting.
        drop(txn.delete(unfinished).await);
    }
    Ok(())
}

async fn create(txn: &mut Txn, index: usize, id: Id, request: CreateSession) -> Result<Vec<u8>, ApiError> {
    let made = txn.compute(move |context| {
        let session = create::session(request, index, context)?;
        let out = session.reply(id, context.format.single, context.format);
        Ok((session, out))
    });
    let (session, out) = made.await?;
    txn.create(id, session)?;
    Ok(out)
}

async fn results(txn: &mut Txn, id: Id, Results { offset, limit }: Results) -> Result<Vec<u8>, ApiError> {
    let most = txn.context.shard.settings.max_results_page;
    let limit = limit.map_or(Ok(USUAL_PAGE.min(most)), |limit| limit.within("limit", most))?;
    read(txn, id, move |session, _| Ok(session.results_page(id, offset.map_or(0, |offset| offset.0), limit)))
        .await
}

async fn enforce_deadlines(txn: &mut Txn, id: Id) -> Result<(), ApiError> {
    let overdue = txn
        .call(id, Effort::Light, |session: &mut Session, _, context| Ok(session.overdue(context.now_ms)))
        .await?;
    txn.prefetch(overdue.iter().copied()).await?;
    for late in overdue {
        // Looking at a match is what enforces its deadline. A damaged one must not hide the report.
        drop(matches::read(txn, late, Effort::Light, |_, _| Ok(())).await);
    }
    Ok(())
}
