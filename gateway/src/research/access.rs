//! Who is asking, and whether they ask too often.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use parking_lot::Mutex;
use simulate_common::api::{ApiError, Code, Id, Kind};

use super::ResearchSettings;

/// How much of an idle owner's allowance is saved up.
const BURST: Duration = Duration::from_secs(1);

/// An owner is a hash of a key, so looking one up takes a time that tells nothing of the keys.
pub fn owner_of(key: &[u8]) -> Id {
    Id::named(Kind::Quota, key)
}

pub struct Access {
    /// For each owner, and under `None` for everyone else: the time until which their requests have used the rate.
    used_until: HashMap<Option<Id>, Mutex<Instant>>,
    /// The owner of every request, on a server that needs no keys.
    sole_owner: Option<Id>,
    rate: u32,
}

impl Access {
    pub fn new(settings: &ResearchSettings) -> Self {
        let owners = settings.api_keys.clone().unwrap_or_default().0;
        // No key is empty, so setting keys later gives nobody these environments.
        let sole_owner = (owners.is_empty() && settings.is_private).then(|| owner_of(b""));
        let callers = owners.into_iter().chain(sole_owner).map(Some).chain([None]);
        let used_until = callers.map(|caller| (caller, Mutex::new(Instant::now()))).collect();
        Self { used_until, sole_owner, rate: settings.research_rate }
    }

    pub fn identify(&self, headers: &HeaderMap) -> Result<Id, ApiError> {
        if let Some(owner) = self.sole_owner {
            return Ok(owner);
        }
        let credentials = headers.get(AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked(7));
        let key = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer "));
        let refusal = match key.map(|(_, key)| owner_of(key.trim_ascii())) {
            Some(owner) if self.used_until.contains_key(&Some(owner)) => return Ok(owner),
            _ if self.used_until.len() == 1 => "this server has no keys: start it with SIMULATE_API_KEYS",
            Some(_) => "this key is not one of the server's SIMULATE_API_KEYS",
            None => "send a key, in the header 'Authorization: Bearer KEY'",
        };
        Err(Code::Unauthorized.because(refusal))
    }

    /// Counts one request of an owner that has been identified, or of nobody.
    pub fn count(&self, caller: Option<Id>) -> Result<(), ApiError> {
        let (mut used_until, now) = (self.used_until[&caller].lock(), Instant::now());
        let after_this = (*used_until).max(now) + Duration::from_secs(1) / self.rate;
        if after_this > now + BURST {
            let message = format!("over {} requests a second: send batches, or use local mode", self.rate);
            return Err(Code::TooManyRequests.because(message));
        }
        *used_until = after_this;
        Ok(())
    }
}
