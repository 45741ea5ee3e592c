//! `resample`, for the copy that a fork or a peek has made.

use simulate_common::api::ApiError;
use simulate_common::api::search::Resample;
use simulate_games::{Event, Seat, Seed};

use crate::matches::Match;

/// Leaves nothing in `copy` that a client can read or play out, and that the seat could not have known.
pub fn resample(copy: &mut Match, request: Resample, server_seed: &Seed) -> Result<(), ApiError> {
    let (seat, seats) = (request.seat.0, copy.play.game().num_players());
    if seat >= seats as u64 {
        let last = seats - 1;
        return Err(ApiError::invalid(format!(
            "resample: there is no seat {seat}; the seats are 0 to {last}"
        )));
    }
    // Derived, so that resampling with the match's own seed does not bring back its later decks.
    let seed = request.seed.map_or(*server_seed, |seed| Seed::from(seed.0)).derive(b"samp", 0);
    copy.play.record(Event::Resample(seat as Seat, Box::new(seed)));
    copy.about.seed = None;
    copy.about.bot_seed = Some(Box::new(seed));
    Ok(())
}
