//! What a session keeps of a finished match.

use std::any::Any;

use serde::{Deserialize, Serialize};

use crate::go::Go;
use crate::play::mix;
use crate::poker::Poker;
use crate::{Event, Forfeit, GameType, Play, Rng, Seat};

/// This is a stored format. Its lists are in seat order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MatchResult {
    /// Every game pays in whole numbers.
    pub returns: Box<[i64]>,
    pub winner: Option<u8>,
    /// A place in [`GameType::reasons`]. `None` when the last of `forfeits` ended the match.
    pub reason: Option<u8>,
    pub plies: u64,
    /// Equal for matches with the same start and the same moves.
    pub fingerprint: u64,
    pub forfeits: Box<[(Seat, Forfeit)]>,
    /// Go that ended by counting: black's score less white's.
    pub margin: Option<f64>,
    /// Poker that was all-in before the river: the returns to be expected at that moment.
    pub all_in_returns: Option<Box<[f64]>>,
}

impl MatchResult {
    /// `None` while the game is on.
    pub fn of(play: &Play) -> Option<Self> {
        let (outcome, setup) = (play.game().outcome()?, play.setup());
        let game: &dyn Any = play.game();
        let hand = game.downcast_ref::<Poker>().map(Poker::hand);
        let start = if hand.is_some() { &setup.seed.0[..] } else { setup.config.as_bytes() };
        let reason = play.game_type().reasons.iter().position(|reason| *reason == outcome.reason);
        let forfeits = play.events().iter().filter_map(|event| match event {
            Event::Forfeit(seat, why) => Some((*seat, *why)),
            _ => None,
        });
        // Every rotation of a deal samples the same boards, so that the sample's own luck cancels too.
        let all_in = hand.and_then(|hand| hand.all_in_returns(&mut Rng::new(&setup.seed.derive(b"runs", 0))));
        Some(Self {
            returns: play.game().returns().iter().map(|won| *won as i64).collect(),
            winner: outcome.winner.map(|seat| seat as u8),
            reason: reason.map(|place| place as u8),
            plies: play.ply(),
            fingerprint: start.iter().map(|byte| u64::from(*byte)).fold(play.line(), mix),
            forfeits: forfeits.collect(),
            margin: game.downcast_ref::<Go>().and_then(Go::final_margin),
            all_in_returns: all_in.map(|returns| returns.as_slice().into()),
        })
    }

    pub fn reason(&self, game_type: &GameType) -> &'static str {
        match self.reason {
            Some(place) => game_type.reasons[usize::from(place)],
            None => self.forfeits.last().expect("a game lists every other reason").1.reason(),
        }
    }

    /// In a board game: 0 for a loss, 1 for a draw and 2 for a win.
    pub fn half_points(&self, seat: Seat) -> usize {
        (self.returns[seat] + 1) as usize
    }
}
