//! An admitted `/v1` request, with all that a handler may need of it.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Query, RawPathParams, Request};
use axum::http::request::Parts;
use bytes::Bytes;
use serde_json::Value;
use simulate_common::api::{ApiError, Code, Fields};

use crate::Gateway;
use crate::cluster::{Batch, Idempotency, Ran};
use crate::http::{Permit, Received, Reply};

/// The query parameters that are true or false, which people also write as 1 and 0.
const FLAGS: [&str; 2] = ["history", "report"];

pub struct Call {
    pub gateway: Arc<Gateway>,
    /// The route's parameter, if it has one.
    pub path_id: Option<String>,
    pub body: Bytes,
    /// The query, as a JSON object.
    query: String,
    idempotency: Option<Idempotency>,
    permit: Permit,
}

impl FromRequest<Arc<Gateway>> for Call {
    type Rejection = Reply;

    async fn from_request(request: Request, gateway: &Arc<Gateway>) -> Result<Self, Reply> {
        let (mut parts, body) = request.into_parts();
        let parameters = RawPathParams::from_request_parts(&mut parts, gateway).await;
        let mut request = Request::new(body);
        *request.extensions_mut() = std::mem::take(&mut parts.extensions);
        let Received { bytes: body, permit } = Received::from_request(request, gateway).await?;
        let parameters =
            parameters.map_err(|_| Code::NotFound.because("the path is not UTF-8, so it names nothing"))?;
        Ok(Self {
            gateway: gateway.clone(),
            path_id: parameters.iter().next().map(|(_, value)| value.to_owned()),
            query: query_as_json(&parts)?,
            idempotency: Idempotency::of(&parts, &body)?,
            body,
            permit,
        })
    }
}

impl Call {
    pub fn query(&self) -> Result<Fields<'_>, ApiError> {
        Fields::from_body(self.query.as_bytes())
    }

    /// The body's fields and the query's together.
    pub fn fields(&self) -> Result<Fields<'_>, ApiError> {
        let mut fields = Fields::from_body(&self.body)?;
        fields.extend(self.query()?);
        Ok(fields)
    }

    pub async fn run(
        self,
        batch: Batch,
        render: impl Fn(Ran) -> Reply + Send + Sync + 'static,
    ) -> Result<Reply, Reply> {
        Ok(self.gateway.run(batch, self.idempotency, self.permit, render).await?)
    }
}

fn query_as_json(request: &Parts) -> Result<String, ApiError> {
    if request.uri.query().is_none() {
        return Ok(String::new());
    }
    let pairs = Query::<Vec<(String, String)>>::try_from_uri(&request.uri);
    let Query(pairs) = pairs.map_err(|error| ApiError::invalid(error.body_text()))?;
    let fields = pairs.into_iter().map(|(name, text)| {
        let value = match (text.trim().to_ascii_lowercase().as_str(), FLAGS.contains(&name.as_str())) {
            ("", _) => Value::Null,
            ("true", _) | ("1", true) => Value::Bool(true),
            ("false", _) | ("0", true) => Value::Bool(false),
            (other, _) => other.parse().map_or(Value::String(text), Value::Number),
        };
        (name, value)
    });
    Ok(Value::from_iter(fields).to_string())
}
