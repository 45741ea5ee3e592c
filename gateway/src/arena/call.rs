//! An admitted arena request, and its two ways to the shard.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::extract::{FromRequest, Request};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::{Method, Uri};
use bytes::Bytes;
use serde::Deserialize;
use simulate_common::api::arena::{ArenaCommand, ArenaQuery, LOBBY, Quota, decode_answer};
use simulate_common::api::{Command, Fields, Format, Id, Operation, Query};
use simulate_games::arena::{AgentId, Reason, Refusal};
use simulate_games::json::excerpt;

use super::failure::{Failure, invalid};
use super::{ArenaSettings, identity};
use crate::Gateway;
use crate::cluster::Batch;
use crate::http::{Peer, Permit, Received, Reply, receive};

const MAX_BODY_BYTES: usize = 16 << 10;
const ATTEND_PAUSE: Duration = Duration::from_millis(20);
const BROWSERS_ROUTE: &str = "/api/poker/guest/invite";

pub struct Call {
    pub gateway: Arc<Gateway>,
    pub peer: Arc<Peer>,
    pub body: Bytes,
    parts: Parts,
    permit: Permit,
}

impl FromRequest<Arc<Gateway>> for Call {
    type Rejection = Failure;

    async fn from_request(request: Request, gateway: &Arc<Gateway>) -> Result<Self, Failure> {
        let (mut parts, body) = request.into_parts();
        let peer = parts.extensions.remove::<Arc<Peer>>().expect("the server says who is asking");
        let mut request = Request::new(body);
        *request.extensions_mut() = std::mem::take(&mut parts.extensions);
        let Received { bytes: body, permit } = receive(request, MAX_BODY_BYTES).await?;
        let call = Self { gateway: gateway.clone(), peer, body, parts, permit };
        call.check_origin()?;
        if !gateway.arena.attending.swap(true, Ordering::Relaxed) {
            tokio::spawn(call.peer.draining.clone().run_until_cancelled_owned(attend(gateway.clone())));
        }
        Ok(call)
    }
}

/// Lets the arena know, for as long as it is true, that agents can reach it.
async fn attend(gateway: Arc<Gateway>) {
    loop {
        drop(ask(&gateway, || ArenaQuery::Attend).await);
        tokio::time::sleep(ATTEND_PAUSE).await;
    }
}

pub async fn ask(gateway: &Gateway, query: impl Fn() -> ArenaQuery) -> Result<Bytes, Failure> {
    Ok(decode_answer(&gateway.ask(*LOBBY, || Query::Arena(query())).await?)??)
}

impl Call {
    pub fn settings(&self) -> &ArenaSettings {
        &self.gateway.arena.settings
    }

    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Refusal> {
        Fields::from_body(&self.body).and_then(Fields::read).map_err(|error| invalid(error.message))
    }

    /// A query parameter, unless it is empty. Unknown ones are left alone, as caches add their own.
    pub fn parameter(&self, name: &str) -> Option<String> {
        let pairs = axum::extract::Query::<Vec<(String, String)>>::try_from_uri(&self.parts.uri).ok()?.0;
        let (_, value) = pairs.into_iter().find(|(key, _)| key == name)?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn number(&self, name: &str) -> Result<Option<u64>, Refusal> {
        let read = |text: String| {
            text.parse()
                .map_err(|_| invalid(format!("{name} must be a whole number, not '{}'", excerpt(&text))))
        };
        self.parameter(name).map(read).transpose()
    }

    pub fn agent(&self) -> Result<AgentId, Refusal> {
        let credentials = self.header(AUTHORIZATION.as_str()).and_then(|text| text.trim().split_once(' '));
        match credentials {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                Ok(AgentId(identity::hash(token)))
            }
            _ => {
                Err(Reason::BadToken
                    .because("send the token from your join as 'Authorization: Bearer TOKEN'"))
            }
        }
    }

    pub fn quota(&self, counts: &str, for_each_join: u64) -> Quota {
        let per_hour = u64::from(self.settings().poker_joins_per_ip_hour) * for_each_join;
        // One IPv6 subscriber has a whole /64.
        let address = match self.forwarded_for().unwrap_or(self.peer.address).to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).to_string(),
            address => address.to_string(),
        };
        Quota { counts: counts.to_owned(), address, per_hour }
    }

    /// Commits the commands together, and gives the first one's answer.
    pub async fn run(self, commands: impl IntoIterator<Item = (Id, ArenaCommand)>) -> Result<Bytes, Failure> {
        let operations =
            commands.into_iter().map(|(id, command)| Ok(Operation::on(id, Command::Arena(command))));
        let batch = Batch::new(operations.collect(), true, Format::SINGLE);
        // The reply only carries the outcome out of the commit.
        let reply = self.gateway.run(batch, None, self.permit, |ran| {
            match ran.results.into_iter().collect::<Result<Vec<_>, _>>() {
                Ok(mut answers) => Reply::json(200, answers.swap_remove(0)),
                Err(error) => Reply::json(500, serde_json::to_vec(&error).expect("an error is plain data")),
            }
        });
        match reply.await? {
            Reply { status: 200, body, .. } => Ok(decode_answer(&body)??),
            Reply { body, .. } => Err(Failure::Failed(serde_json::from_slice(&body).expect("written above"))),
        }
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.parts.headers.get_all(name).iter().next_back()?.to_str().ok()
    }

    /// Only the last hop is the proxy's own word: a client can write the others.
    fn forwarded_for(&self) -> Option<IpAddr> {
        let header = self.parts.headers.get_all("x-forwarded-for").iter().next_back();
        let hops = String::from_utf8_lossy(header.filter(|_| self.settings().behind_proxy)?.as_bytes());
        let hop = hops.rsplit(',').next()?.trim();
        hop.parse().ok().or_else(|| Some(hop.parse::<SocketAddr>().ok()?.ip()))
    }

    fn check_origin(&self) -> Result<(), Refusal> {
        if self.parts.method != Method::POST || !self.parts.headers.contains_key(ORIGIN) {
            return Ok(());
        }
        if self.parts.uri.path() != BROWSERS_ROUTE {
            return Err(Reason::BadOrigin
                .because("a browser may only watch: send this from your agent, without an Origin header"));
        }
        let authority = |url: &str| {
            Some(url.parse::<Uri>().ok().filter(|url| url.scheme().is_some())?.authority()?.to_string())
        };
        let site = self.settings().arena_site_url.as_deref().and_then(authority);
        let ours = [self.header(HOST.as_str()), site.as_deref()];
        let theirs = self.header(ORIGIN.as_str()).and_then(authority);
        let is_ours =
            theirs.is_some_and(|theirs| ours.iter().flatten().any(|it| it.eq_ignore_ascii_case(&theirs)));
        is_ours
            .then_some(())
            .ok_or_else(|| Reason::BadOrigin.because("only this site's own pages may invite a guest"))
    }
}
