//! The research API: environments, their recorded matches, and published suites.

mod access;
mod call;
mod environments;
pub mod export;
mod matches;
mod parquet;
mod settings;

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::routing::{any, delete, get, post};
use bytes::Bytes;
use simulate_common::api::research::schemas;
use simulate_common::api::{ApiError, Code};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;

use self::access::Access;
use self::call::Refusal;
pub use self::settings::ResearchSettings;
use crate::Gateway;
use crate::http::Reply;

struct Research {
    gateway: Arc<Gateway>,
    access: Access,
    settings: ResearchSettings,
    /// For callers without a key, and for owners, whom the others must not crowd out.
    simulations: [Arc<Semaphore>; 2],
}

impl Research {
    /// Starts work that plays matches again, away from the threads that serve requests.
    fn simulate<R: Send + 'static>(
        &self,
        keyed: bool,
        work: impl FnOnce() -> R + Send + 'static,
    ) -> Result<JoinHandle<R>, ApiError> {
        let busy =
            |_| Code::Unavailable.because("too many matches are being re-simulated: try again shortly");
        let place = self.simulations[usize::from(keyed)].clone().try_acquire_owned().map_err(busy)?;
        Ok(tokio::task::spawn_blocking(move || {
            let _place = place;
            work()
        }))
    }

    async fn simulated<R: Send + 'static>(
        &self,
        keyed: bool,
        work: impl FnOnce() -> Result<R, ApiError> + Send + 'static,
    ) -> Result<R, ApiError> {
        let fault = |_| Code::Internal.because("the server met a fault of its own, and nothing was applied");
        self.simulate(keyed, work)?.await.map_err(fault)?
    }
}

pub fn routes<S>(gateway: Arc<Gateway>, settings: ResearchSettings) -> Router<S> {
    static SCHEMA: LazyLock<Bytes> = LazyLock::new(|| schemas::protocol().to_string().into());
    let simulations = std::array::from_fn(|_| Arc::new(Semaphore::new(settings.max_simulations.into())));
    let research = Research { gateway, access: Access::new(&settings), settings, simulations };
    let no_route =
        async || Refusal(Code::NotFound.because("there is no such route: /reference lists them all"));
    Router::new()
        .route("/api/research/envs", post(environments::create))
        .route("/api/research/envs/{id}", delete(environments::close))
        .route("/api/research/envs/{id}/reset", post(environments::reset))
        .route("/api/research/envs/{id}/step", post(environments::step))
        .route("/api/research/envs/{id}/replay", get(environments::replay))
        .route("/api/research/batch", post(environments::batch))
        .route("/api/research/schema", get(async || Reply::json(200, SCHEMA.clone())))
        .route("/api/research/data", get(matches::export))
        .route("/api/research/frames", post(matches::frames))
        .route("/api/matches/{id}/io", get(matches::io))
        .route("/api/matches/{id}/replay", get(matches::replay))
        .route("/api/proof/suites", get(matches::suites).post(matches::publish))
        .route("/api/research/{*rest}", any(no_route))
        .route("/api/proof/{*rest}", any(no_route))
        .route("/api/matches/{id}", any(no_route))
        .route("/api/matches/{id}/{*rest}", any(no_route))
        .method_not_allowed_fallback(async || {
            Refusal(Code::MethodNotAllowed.because("this route takes only the methods in the Allow header"))
        })
        .with_state(Arc::new(research))
}
