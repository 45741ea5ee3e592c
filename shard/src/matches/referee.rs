//! `on_illegal` and `move_timeout_ms`.
//!
//! No timer runs. A deadline follows from when the turn began, and is enforced before anything looks at the match
//! or its session, so nobody can tell the difference.

use serde::{Deserialize, Serialize};
use simulate_common::api::matches::{OnIllegal, PENALTY_NOTE, Penalty};
use simulate_common::api::{ApiError, Whole};
use simulate_games::json::Json;
use simulate_games::{Event, Forfeit, Seat};

use super::Match;
use super::entity::MatchChange;
use super::visit::Visit;
use crate::entity::Entity;

/// This is a stored format.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Penalties {
    on_illegal: Option<(u64, Penalty)>,
    move_timeout_ms: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Referee {
    pub penalties: Penalties,
    /// In the current turn.
    pub refusals: u64,
}

impl Penalties {
    pub fn new(on_illegal: Option<OnIllegal>, move_timeout_ms: Option<Whole>) -> Self {
        Self {
            on_illegal: on_illegal.map(|rule| (rule.limit.0, rule.then.unwrap_or_default())),
            move_timeout_ms: move_timeout_ms.map(|timeout| timeout.0),
        }
    }

    pub(super) fn referee(self) -> Option<Box<Referee>> {
        (self != Self::default()).then(|| Box::new(Referee { penalties: self, refusals: 0 }))
    }

    /// Writes those that are set, each led by a comma.
    pub fn write_fields(&self, out: &mut Vec<u8>) {
        if let Some((limit, then)) = self.on_illegal {
            let rule = OnIllegal { limit: Whole(limit), then: Some(then) };
            serde_json::to_writer(out.raw(r#","on_illegal":"#), &rule).expect("a rule is plain data");
        }
        if let Some(timeout) = self.move_timeout_ms {
            out.raw(r#","move_timeout_ms":"#).int(timeout);
        }
    }
}

impl Match {
    /// The last moment at which the seat to act may move.
    pub fn deadline(&self) -> Option<u64> {
        let timeout = self.about.referee.as_ref()?.penalties.move_timeout_ms?;
        self.play.game().current_player().and(Some(self.about.updated_at + timeout))
    }
}

impl Visit<'_> {
    /// In poker the match may go on. The next turn then begins now, since nobody could know of it sooner.
    pub fn enforce_deadline(&mut self) {
        if self.game.deadline().is_some_and(|deadline| deadline < self.context.now_ms)
            && let Some(seat) = self.game.play.game().current_player()
        {
            self.timed_out = Some(seat);
            self.play_on(Event::Forfeit(seat, Forfeit::Timeout));
        }
    }

    /// Counts an illegal action of `seat`, and adds what follows from it to the refusal.
    pub fn refuse(&mut self, seat: Seat, refusal: &mut ApiError) {
        self.refused = Some(seat);
        let Some(Referee { penalties: Penalties { on_illegal: Some((limit, then)), .. }, refusals }) =
            self.game.about.referee.as_deref().cloned()
        else {
            return;
        };
        // A list of actions may fail at another seat's, in a turn that never came.
        if self.game.play.game().current_player() != Some(seat) {
            return;
        }
        let consequence = match then {
            _ if refusals + 1 < limit => {
                self.journal.append(&MatchChange::Refused);
                self.game.replay(MatchChange::Refused);
                ""
            }
            Penalty::Forfeit => {
                self.play_on(Event::Forfeit(seat, Forfeit::IllegalActions));
                ": the seat has forfeited"
            }
            Penalty::Random => {
                self.moved_at_random = true;
                self.play_on(Event::Move(self.game.play.game().random_action(&mut self.game.rng())));
                ": a random move has been played for the seat"
            }
        };
        refusal.message += &format!("{PENALTY_NOTE}{} of {limit} in this turn{consequence})", refusals + 1);
    }
}
