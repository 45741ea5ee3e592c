//! The fingerprint of a whole state: SHA-256 of compact JSON with sorted keys, whose every value is an integer.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Episode, Fighter, VERSION};
use crate::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StateHash([u8; 32]);

impl StateHash {
    /// Reads 64 hex digits.
    pub fn parse(text: &str) -> Option<Self> {
        let (pairs, []) = text.as_bytes().as_chunks::<2>() else { return None };
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let bytes = pairs.iter().map(|[high, low]| Some((digit(*high)? << 4 | digit(*low)?) as u8));
        Some(Self(bytes.collect::<Option<Vec<u8>>>()?.try_into().ok()?))
    }

    fn digits(&self) -> [u8; 64] {
        std::array::from_fn(|place| {
            b"0123456789abcdef"[usize::from(self.0[place / 2] >> (4 - place % 2 * 4) & 15)]
        })
    }

    /// Writes it as a JSON string.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.push(b'"');
        out.extend_from_slice(&self.digits());
        out.push(b'"');
    }
}

impl fmt::Display for StateHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.digits().escape_ascii().fmt(formatter)
    }
}

impl Episode {
    pub fn hash(&self) -> StateHash {
        let (settings, ring) = (&self.settings, &self.ring);
        let mut out = Vec::with_capacity(192 + 104 * ring.fighters.len());
        out.raw(r#"{"botSeed":"#).int(settings.bot_seed);
        out.raw(r#","fighters":"#).array(&ring.fighters, write_fighter);
        out.raw(r#","maxTurns":"#).int(settings.max_turns);
        out.raw(r#","radius":"#).int(ring.radius());
        out.raw(r#","scenario":"#).int(settings.scenario as u8);
        out.raw(r#","seed":"#).int(settings.seed);
        out.raw(r#","singleAgent":"#).int(u8::from(settings.single_agent));
        out.raw(r#","tick":"#).int(ring.tick);
        out.raw(r#","turn":"#).int(self.turn);
        out.raw(r#","turnTicks":"#).int(settings.turn_ticks);
        out.raw(r#","version":"#).int(VERSION).raw("}");
        StateHash(Sha256::digest(&out).into())
    }
}

fn write_fighter(out: &mut Vec<u8>, fighter: &Fighter) {
    out.raw(r#"{"hp":"#).int(fighter.hp);
    out.raw(r#","lastAction":"#).int(fighter.last_action.map_or(-1, |action| i32::from(u8::from(action))));
    out.raw(r#","out":"#).int(fighter.out.map_or(-1, |out| out as i32));
    out.raw(r#","phase":"#).int(fighter.phase as u8);
    out.raw(r#","timer":"#).int(fighter.timer);
    out.raw(r#","vx":"#).int(fighter.velocity.x).raw(r#","vy":"#).int(fighter.velocity.y);
    out.raw(r#","x":"#).int(fighter.position.x).raw(r#","y":"#).int(fighter.position.y).raw("}");
}
