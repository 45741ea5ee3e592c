//! The routes of recorded matches. Shards give only records: the rest is found here, by playing them again.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Query, Request, State};
use axum::http::Uri;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::StreamExt;
use simulate_common::api::research::{
    MAX_MATCHES, Publication, Publish, ResearchCommand, Suites, decode_record, parse_id, read_ids,
    read_replay, write_match_io,
};
use simulate_common::api::{ApiError, Code, Id};
use simulate_games::fighter::Record;
use simulate_games::json::excerpt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::Research;
use super::call::{Call, Keyed, Owned, Refusal, object, operation};
use super::export::ExportFormat;
use crate::http::Reply;

/// An export is written as fast as its client reads, a few of these at a time.
const CHUNK_BYTES: usize = 64 << 10;

type Found = Result<Bytes, ApiError>;

async fn find_own(call: &Call, ids: &[Id]) -> Result<Vec<Found>, ApiError> {
    let owner = match &call.owner {
        Ok(owner) => *owner,
        Err(no_key) => return Ok(vec![Err(no_key.clone()); ids.len()]),
    };
    let names: Vec<_> = ids.iter().map(|id| Owned::new(owner, *id)).collect();
    let reads: Vec<_> = names.iter().map(|owned| operation(owned.stored, ResearchCommand::Record)).collect();
    let found = call.run(reads, false).await?.into_iter().zip(names);
    Ok(found.map(|(found, owned)| found.map_err(|error| owned.explain(error))).collect())
}

/// An owner's environment may have moved on from the published match of the same id.
#[derive(Clone, Copy, PartialEq)]
enum Prefer {
    Own,
    Published,
}

async fn find_accessible(
    call: &Call,
    ids: Result<Vec<Id>, ApiError>,
    prefer: Prefer,
) -> Result<Vec<(Id, Record)>, ApiError> {
    // Without a key, whatever is not published gets the same answer.
    let ids = ids.map_err(|error| {
        call.owner.clone().err().filter(|_| error.code == Code::NotFound).unwrap_or(error)
    })?;
    let mut found = find_own(call, &ids).await?;
    let is_absent = |found: &Found| {
        found.as_ref().is_err_and(|it| matches!(it.code, Code::NotFound | Code::Unauthorized))
    };
    let open: Vec<_> =
        (0..ids.len()).filter(|place| prefer == Prefer::Published || is_absent(&found[*place])).collect();
    let read = |place: &usize| operation(Suites::id(), ResearchCommand::PublishedRecord { id: ids[*place] });
    let published = call.run(open.iter().map(read).collect::<Vec<_>>(), false).await?;
    for (place, published) in open.into_iter().zip(published).filter(|(_, it)| !is_absent(it)) {
        found[place] = published;
    }
    decode(ids, found)
}

fn decode(ids: Vec<Id>, found: Vec<Found>) -> Result<Vec<(Id, Record)>, ApiError> {
    let records = ids.into_iter().zip(found).map(|(id, found)| {
        let record = found.and_then(|bytes| decode_record(&bytes));
        let names_it = |error: &ApiError| error.message.contains(&id.to_string());
        record
            .map(|record| (id, record))
            .map_err(|error| if names_it(&error) { error } else { error.within(id) })
    });
    records.collect()
}

async fn one_match(
    call: Call,
    prefer: Prefer,
    write: fn(Id, &Record, &mut Vec<u8>),
) -> Result<Reply, Refusal> {
    let (id, record) =
        find_accessible(&call, parse_id(&call.path_id).map(|id| vec![id]), prefer).await?.swap_remove(0);
    let reply = call.research.simulated(call.owner.is_ok(), move || {
        let mut out = Vec::new();
        write(id, &record, &mut out);
        Ok(object(200, &out))
    });
    Ok(reply.await?)
}

pub async fn io(call: Call) -> Result<Reply, Refusal> {
    one_match(call, Prefer::Own, write_match_io).await
}

pub async fn replay(call: Call) -> Result<Reply, Refusal> {
    one_match(call, Prefer::Published, |_, record, out| record.write_replay(out)).await
}

pub async fn export(uri: Uri, call: Call) -> Result<Response, Refusal> {
    let (ids, format) = read_export(&uri)?;
    let matches = find_accessible(&call, read_ids(ids.split(','), MAX_MATCHES), Prefer::Own).await?;
    let (chunks, received) = mpsc::channel(2);
    let writing = call.research.simulate(call.owner.is_ok(), move || {
        format.write(&matches, BufWriter::with_capacity(CHUNK_BYTES, Pipe(chunks)))
    })?;
    // A failure must break the connection, or half a file would pass for a whole one.
    let ending = futures::stream::once(async { writing.await?.map(|()| Bytes::new()) });
    let headers = [
        (CONTENT_TYPE, format.media_type().to_owned()),
        (CONTENT_DISPOSITION, format!(r#"attachment; filename="matches.{}""#, format.name())),
        (X_CONTENT_TYPE_OPTIONS, "nosniff".to_owned()),
    ];
    let body = ReceiverStream::new(received).map(Ok::<_, io::Error>).chain(ending);
    Ok((headers, Body::from_stream(body)).into_response())
}

fn read_export(uri: &Uri) -> Result<(String, ExportFormat), ApiError> {
    let pairs = Query::<Vec<(String, String)>>::try_from_uri(uri);
    let Query(pairs) = pairs.map_err(|error| ApiError::invalid(error.body_text()))?;
    let (mut ids, mut format) = (Vec::new(), None);
    for (name, value) in &pairs {
        match name.as_str() {
            "ids" => ids.push(value.as_str()),
            "format" => format = Some(value.as_str()),
            _ => {
                return Err(ApiError::invalid(format!(
                    "unknown parameter '{}': expected ids, format",
                    excerpt(name)
                )));
            }
        }
    }
    Ok((ids.join(","), ExportFormat::read(format)?))
}

struct Pipe(mpsc::Sender<Bytes>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Bytes::copy_from_slice(bytes)).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub async fn suites(call: Call) -> Result<Reply, Refusal> {
    Ok(object(200, &call.run_together([operation(Suites::id(), ResearchCommand::ListSuites)]).await?))
}

pub async fn publish(Keyed(_, call): Keyed) -> Result<Reply, Refusal> {
    let Publish { name, ids } = Publish::read(call.fields()?)?;
    let found = find_own(&call, &ids).await?;
    let publication =
        call.research.simulated(true, move || Publication::new(name, decode(ids, found)?)).await?;
    Ok(object(
        201,
        &call.run_together([operation(Suites::id(), ResearchCommand::Publish(publication))]).await?,
    ))
}

/// A replay is far larger than any other request here, so only the server's own limit on bodies applies.
pub async fn frames(State(research): State<Arc<Research>>, request: Request) -> Result<Reply, Refusal> {
    let call = Call::admit(request, &research, usize::MAX).await?;
    let reply = research.simulated(call.owner.is_ok(), move || {
        let mut out = Vec::new();
        read_replay(&call.body)?.write_frames(&mut out);
        Ok(object(200, &out))
    });
    Ok(reply.await?)
}
