//! Time as clocks see it: they stand still while agents cannot be served.

use super::Millis;

/// Going this long without proof of service is an outage.
const SILENCE_MS: Millis = 1500;
/// What a decision has left after an outage, however little it had before.
const LEAST_AFTER_OUTAGE_MS: Millis = 5000;

#[derive(Clone, Copy, Debug, Default)]
struct Outage {
    began: Millis,
    ended: Millis,
}

/// When the arena is known to have been in service.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uptime {
    proven_at: Millis,
    last_outage: Outage,
}

impl Uptime {
    /// For an arena that has come back, and was last in service at `stopped_at`.
    pub fn resumed(stopped_at: Millis, now: Millis) -> Self {
        Self { proven_at: stopped_at, last_outage: Outage { began: stopped_at, ended: now } }
    }

    /// Notes that an agent could have been served just now. True when that ends an outage: only the latest is
    /// remembered, so every table must tick before the next.
    pub fn prove(&mut self, now: Millis) -> bool {
        *self = Self { proven_at: now, last_outage: self.at(now).outage };
        self.last_outage.ended == now
    }

    pub fn at(&self, now: Millis) -> Time {
        let silent = now.saturating_sub(self.proven_at) > SILENCE_MS;
        let outage = if silent { Outage { began: self.proven_at, ended: now } } else { self.last_outage };
        Time { now, proven_at: self.proven_at, outage }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Time {
    pub now: Millis,
    /// An agent loses nothing to a deadline later than this, since an outage may have begun unnoticed.
    pub(super) proven_at: Millis,
    /// The latest, which ends `now` if it is still going on.
    outage: Outage,
}

impl Time {
    /// A clock that was set at `since` to run out at `due`, as the latest outage leaves it.
    pub(super) fn excuse(self, since: Millis, due: Millis) -> (Millis, Millis) {
        let Outage { began, ended } = self.outage;
        if ended <= since {
            return (since, due);
        }
        (ended, ended + due.saturating_sub(began.max(since)).max(LEAST_AFTER_OUTAGE_MS))
    }

    /// For how long an agent has been silent while it could have been heard.
    pub(super) fn silence_since(self, seen_at: Millis) -> Millis {
        self.proven_at.saturating_sub(seen_at.max(self.outage.ended))
    }
}
