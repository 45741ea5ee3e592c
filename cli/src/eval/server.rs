//! The server that keeps the session. Engines run here, never there.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};
use simulate_common::api::ApiError;

/// Long enough to outlast a restart of the server.
const RETRY_FOR: Duration = Duration::from_secs(60);
const RETRY_PAUSE: Duration = Duration::from_millis(250);
const REPLY_TIMEOUT: Duration = Duration::from_secs(90);

pub struct Server {
    pub url: String,
    http: reqwest::Client,
}

impl Server {
    /// Fails at once when nothing answers, since that is more likely a wrong address than a restart.
    pub async fn connect(url: &str, is_local: bool) -> Result<Self> {
        let url = url.trim().trim_end_matches('/');
        let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        let http = reqwest::Client::builder().timeout(REPLY_TIMEOUT);
        let http = if is_local { http.no_proxy() } else { http }.build()?;
        let games =
            http.get(format!("{url}/v1/games")).send().await.and_then(|reply| reply.error_for_status());
        games.map_err(|error| anyhow!("no simulate server answers at {url}: {}", root_cause(error)))?;
        Ok(Self { url, http })
    }

    /// Runs one operation of a batch. The inner error is the operation's own.
    pub async fn try_run(&self, operation: Value, observation: bool) -> Result<Result<Value, ApiError>> {
        let batch = json!({"operations": [operation], "observation": observation, "legal_actions": false});
        let key = format!("{:032x}", rand::random::<u128>());
        let request =
            || self.http.post(format!("{}/v1/batch", self.url)).header("idempotency-key", &key).json(&batch);
        let mut reply: Value =
            serde_json::from_str(&self.send(request).await?).context("the reply is not JSON")?;
        let mut result = reply["results"][0].take();
        if result["ok"] == true {
            return Ok(Ok(result));
        }
        Ok(Err(serde_json::from_value(result["error"].take()).context("the reply holds no result")?))
    }

    pub async fn run(&self, operation: Value) -> Result<Value> {
        Ok(self.try_run(operation, false).await??)
    }

    /// The session with its report, as JSON.
    pub async fn session(&self, id: &str) -> Result<String> {
        self.send(|| self.http.get(format!("{}/v1/sessions/{id}", self.url))).await
    }

    async fn send(&self, request: impl Fn() -> RequestBuilder) -> Result<String> {
        let started = Instant::now();
        loop {
            let reply = async {
                let reply = request().send().await?;
                Ok((reply.status(), reply.text().await?))
            };
            let problem = match reply.await {
                Ok((status, body)) if status.is_success() => return Ok(body),
                Ok((status, body)) if (502..=504).contains(&status.as_u16()) => message(status, &body),
                Ok((status, body)) => bail!(message(status, &body)),
                Err(error) => root_cause(error),
            };
            if started.elapsed() > RETRY_FOR {
                bail!("{} has not served a request for {} s: {problem}", self.url, RETRY_FOR.as_secs());
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }
}

fn message(status: StatusCode, body: &str) -> String {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    body["error"]["message"].as_str().map_or_else(|| status.to_string(), String::from)
}

fn root_cause(error: reqwest::Error) -> String {
    anyhow::Error::from(error.without_url()).root_cause().to_string()
}
