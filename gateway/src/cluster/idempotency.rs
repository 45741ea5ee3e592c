//! `Idempotency-Key`. The key names an entity that is locked with the request, so two copies run one after the
//! other, and the second finds the reply that the first one's commit saved.

use axum::http::Method;
use axum::http::request::Parts;
use bytes::Bytes;
use sha2::{Digest, Sha256};
use simulate_common::api::{ApiError, Code, Command, Id, Kind, Operation, ReplyCommand};

use crate::http::Reply;

const MAX_KEY_BYTES: usize = 255;

pub struct Idempotency {
    id: Id,
    fingerprint: [u8; 32],
}

impl Idempotency {
    pub fn of(request: &Parts, body: &[u8]) -> Result<Option<Self>, ApiError> {
        let key = request.headers.get("idempotency-key").filter(|_| request.method == Method::POST);
        let Some(key) = key.map(|key| key.as_bytes()) else { return Ok(None) };
        if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
            return Err(ApiError::invalid(format!(
                "Idempotency-Key must have 1 to {MAX_KEY_BYTES} characters"
            )));
        }
        let target = request.uri.path_and_query().map_or("", |target| target.as_str());
        let fingerprint =
            Sha256::new().chain_update(target).chain_update(b"\n").chain_update(body).finalize();
        Ok(Some(Self { id: Id::named(Kind::Reply, key), fingerprint: fingerprint.into() }))
    }

    pub(super) fn find(&self, index: usize) -> Operation {
        Operation {
            index,
            ..Operation::on(self.id, Command::Reply(ReplyCommand::Find { fingerprint: self.fingerprint }))
        }
    }

    /// `None` for a failure of the server's, which a repeat may not meet.
    pub(super) fn save(&self, reply: &Reply) -> Option<Operation> {
        (reply.status < 500).then(|| {
            let save = ReplyCommand::Save { fingerprint: self.fingerprint, reply: pack(reply) };
            Operation::creating(self.id, Command::Reply(save))
        })
    }

    /// The answer to a request whose key has been used, given the result of [`find`](Self::find).
    pub(super) fn replay(found: Result<Bytes, ApiError>) -> Option<Reply> {
        let unreadable = || Code::Internal.because("the saved reply cannot be read").into();
        match found {
            Ok(packed) => Some(unpack(&packed).unwrap_or_else(unreadable)),
            Err(error) if error.code == Code::NotFound => None,
            Err(error) => Some(error.into()),
        }
    }
}

/// A stored format: the status and media type as postcard, then the body as an LZ4 block led by its size.
fn pack(reply: &Reply) -> Bytes {
    let mut packed = postcard::to_stdvec(&(reply.status, &reply.content_type)).expect("plain data");
    packed.extend(lz4_flex::compress_prepend_size(&reply.body));
    packed.into()
}

fn unpack(packed: &[u8]) -> Option<Reply> {
    let ((status, content_type), body) = postcard::take_from_bytes::<(u16, String)>(packed).ok()?;
    Some(Reply {
        status,
        content_type: content_type.into(),
        body: lz4_flex::decompress_size_prepended(body).ok()?.into(),
    })
}
