//! Decides whether there is room for a request, and reads its body.
//!
//! A request takes one of the places only once its body is whole, and pays for bytes as they arrive rather
//! than as they are announced. So a slow upload holds no place, and no more memory than it has really sent.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, Request};
use bytes::Bytes;
use futures::StreamExt;
use simulate_common::api::{ApiError, Code};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{HttpSettings, Reply};

/// This much of each body is bounded by the number of connections instead of the shared budget, so that
/// large uploads cannot crowd out single moves.
const FREE_BYTES: usize = 16 << 10;

/// A request that was admitted, with its whole body, whatever its `Content-Type`.
#[derive(Debug)]
pub struct Received {
    pub bytes: Bytes,
    pub permit: Permit,
}

/// A request's place and its share of the memory for bodies. Keep it until the work is over.
#[derive(Clone, Debug)]
pub struct Permit {
    _place_and_bytes: Arc<(OwnedSemaphorePermit, Option<OwnedSemaphorePermit>)>,
}

impl<S: Sync> FromRequest<S> for Received {
    type Rejection = Reply;

    async fn from_request(request: Request, _: &S) -> Result<Self, Reply> {
        Ok(receive(request, usize::MAX).await?)
    }
}

/// Admits a request whose body is within both `limit_bytes` and `--max-body-bytes`.
///
/// Fails with `unavailable`, `batch_too_large`, `request_timeout`, or `invalid_request` for a broken body.
pub async fn receive(mut request: Request, limit_bytes: usize) -> Result<Received, ApiError> {
    // `serve` gives the admission to every request but those on connections past the limit.
    let admission =
        request.extensions_mut().remove::<Arc<Admission>>().ok_or_else(|| busy("open connections"))?;
    admission.admit(request.into_body(), limit_bytes.min(admission.max_body_bytes)).await
}

pub(super) struct Admission {
    places: Arc<Semaphore>,
    bytes: Arc<Semaphore>,
    max_body_bytes: usize,
    body_timeout: Duration,
}

impl Admission {
    pub fn new(settings: &HttpSettings) -> Self {
        Self {
            places: Arc::new(Semaphore::new(settings.max_requests as usize)),
            bytes: Arc::new(
                Semaphore::new(settings.max_buffered_bytes.max(settings.max_body_bytes) as usize),
            ),
            max_body_bytes: settings.max_body_bytes as usize,
            body_timeout: settings.body_timeout,
        }
    }

    async fn admit(&self, body: Body, limit_bytes: usize) -> Result<Received, ApiError> {
        let no_place = || busy("requests in progress");
        if body.size_hint().lower() > limit_bytes as u64 {
            return Err(too_large(limit_bytes));
        }
        if self.places.available_permits() == 0 {
            return Err(no_place());
        }
        let reading = tokio::time::timeout(self.body_timeout, self.read(body, limit_bytes));
        let (bytes, paid) = reading.await.map_err(|_| too_slow(self.body_timeout))??;
        let place = self.places.clone().try_acquire_owned().map_err(|_| no_place())?;
        Ok(Received { bytes, permit: Permit { _place_and_bytes: Arc::new((place, paid)) } })
    }

    async fn read(
        &self,
        body: Body,
        limit_bytes: usize,
    ) -> Result<(Bytes, Option<OwnedSemaphorePermit>), ApiError> {
        let mut chunks = body.into_data_stream();
        let (mut bytes, mut paid) = (Vec::new(), None);
        while let Some(chunk) = chunks.next().await {
            let chunk =
                chunk.map_err(|_| ApiError::invalid("the body is cut short, or its chunks are malformed"))?;
            let length = bytes.len() + chunk.len();
            if length > limit_bytes {
                return Err(too_large(limit_bytes));
            }
            if length > FREE_BYTES {
                self.pay(length - bytes.len().max(FREE_BYTES), &mut paid)?;
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok((bytes.into(), paid))
    }

    fn pay(&self, bytes: usize, paid: &mut Option<OwnedSemaphorePermit>) -> Result<(), ApiError> {
        let more = self.bytes.clone().try_acquire_many_owned(bytes as u32);
        let more = more.map_err(|_| busy("large request bodies in memory"))?;
        match paid {
            Some(paid) => paid.merge(more),
            None => *paid = Some(more),
        }
        Ok(())
    }
}

fn busy(with: &str) -> ApiError {
    crate::telemetry::refused(with);
    Code::Unavailable
        .because(format!("the server has too many {with}; nothing was applied, so try again shortly"))
}

fn too_large(limit_bytes: usize) -> ApiError {
    Code::BatchTooLarge
        .because(format!("the body is over the limit of {limit_bytes} bytes: send less at a time"))
}

fn too_slow(deadline: Duration) -> ApiError {
    let deadline = humantime::format_duration(deadline);
    Code::RequestTimeout.because(format!("the body did not arrive within {deadline}; nothing was applied"))
}
