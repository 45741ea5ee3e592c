//! An admitted research request, and this API's shape of errors.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{AppendHeaders, IntoResponse, Response};
use bytes::Bytes;
use parking_lot::Mutex;
use simulate_common::api::research::ResearchCommand;
use simulate_common::api::{ApiError, Code, Command, Fields, Format, Id, Kind, Operation};

use super::Research;
use crate::cluster::Batch;
use crate::http::{Permit, Received, Reply, receive};
use crate::telemetry::ErrorCode;

pub struct Refusal(pub ApiError);

impl From<ApiError> for Refusal {
    fn from(error: ApiError) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let challenge = (self.0.code == Code::Unauthorized).then_some((WWW_AUTHENTICATE, "Bearer"));
        let body = serde_json::json!({ "error": self.0.message }).to_string();
        // The body has no code for the metrics to read.
        let code = Extension(ErrorCode::from(self.0.code));
        (AppendHeaders(challenge), code, Reply::json(self.0.code.status(), body)).into_response()
    }
}

/// A reply from an object's fields.
pub fn object(status: u16, fields: &[u8]) -> Reply {
    Reply::json(status, [b"{", fields, b"}"].concat())
}

pub fn operation(id: Id, command: ResearchCommand) -> Operation {
    Operation::on(id, Command::Research(command))
}

/// One owner's name for an environment.
///
/// The id that clients see is random. The environment is stored under a hash of that id and its owner, so another
/// owner's request cannot even reach its lock or its timer, and a published id tells nothing of a key.
#[derive(Clone, Copy)]
pub struct Owned {
    pub public: Id,
    pub stored: Id,
}

impl Owned {
    pub fn new(owner: Id, public: Id) -> Self {
        let name = [owner.to_bytes(), public.to_bytes()];
        Self { public, stored: owner.named_neighbour(Kind::Environment, name.as_flattened()) }
    }

    /// Puts a shard's error in the client's terms.
    pub fn explain(&self, error: ApiError) -> ApiError {
        error.code.because(error.message.replace(&self.stored.to_string(), &self.public.to_string()))
    }
}

pub struct Call {
    pub research: Arc<Research>,
    /// The error is for whatever turns out to need a key.
    pub owner: Result<Id, ApiError>,
    /// The route's parameter, if it has one.
    pub path_id: String,
    pub body: Bytes,
    permit: Permit,
}

impl FromRequest<Arc<Research>> for Call {
    type Rejection = Refusal;

    async fn from_request(request: Request, research: &Arc<Research>) -> Result<Self, Refusal> {
        Ok(Self::admit(request, research, research.settings.max_research_body_bytes).await?)
    }
}

/// A call that has an owner. One that has none is refused before its body is read.
pub struct Keyed(pub Id, pub Call);

impl FromRequest<Arc<Research>> for Keyed {
    type Rejection = Refusal;

    async fn from_request(request: Request, research: &Arc<Research>) -> Result<Self, Refusal> {
        let owner = research.access.identify(request.headers());
        let owner = owner.or_else(|no_key| research.access.count(None).and(Err(no_key)))?;
        Ok(Self(owner, Call::from_request(request, research).await?))
    }
}

impl Call {
    pub async fn admit(
        request: Request,
        research: &Arc<Research>,
        limit_bytes: usize,
    ) -> Result<Self, ApiError> {
        let owner = research.access.identify(request.headers());
        research.access.count(owner.as_ref().ok().copied())?;
        let (mut parts, body) = request.into_parts();
        // A path that is not UTF-8 names nothing, as the empty id does.
        let parameters = RawPathParams::from_request_parts(&mut parts, research).await.ok();
        let path_id =
            parameters.and_then(|found| Some(found.iter().next()?.1.to_owned())).unwrap_or_default();
        let Received { bytes: body, permit } = receive(Request::from_parts(parts, body), limit_bytes).await?;
        Ok(Self { research: research.clone(), owner, path_id, body, permit })
    }

    pub fn fields(&self) -> Result<Fields<'_>, ApiError> {
        Fields::from_body(&self.body)
    }

    /// Each operation's result, once all are committed. If `atomic`, the first failure undoes them all.
    pub async fn run(
        &self,
        operations: impl IntoIterator<Item = Operation>,
        atomic: bool,
    ) -> Result<Vec<Result<Bytes, ApiError>>, ApiError> {
        let batch = Batch::new(operations.into_iter().map(Ok).collect(), atomic, Format::SINGLE);
        // No reply is saved under a key here, so the results can be rendered later. The last attempt's stand.
        let results = Arc::new(Mutex::new(Vec::new()));
        let latest = results.clone();
        let gateway = &self.research.gateway;
        let running = gateway.run(batch, None, self.permit.clone(), move |ran| {
            *latest.lock() = ran.results;
            Reply::json(200, "")
        });
        running.await.map(|_| std::mem::take(&mut *results.lock()))
    }

    /// Runs all or none, and returns the first one's result.
    pub async fn run_together(
        &self,
        operations: impl IntoIterator<Item = Operation>,
    ) -> Result<Bytes, ApiError> {
        let results = self.run(operations, true).await?;
        Ok(results.into_iter().collect::<Result<Vec<_>, _>>()?.swap_remove(0))
    }
}
