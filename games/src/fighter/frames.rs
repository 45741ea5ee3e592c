//! A record tick by tick, for whoever wants to draw it without knowing the rules.

use super::messages::word_or_null;
use super::{Episode, Record, Ring};
use crate::json::Json;

/// Enough for every tick of a default episode. A longer one skips ticks evenly, but keeps each turn's last.
const EVEN_FRAMES: u32 = 12_000;

impl Record {
    /// The fields `frames`, `result` and `difference`. The frames stop with the first turn that differs.
    pub fn write_frames(&self, out: &mut Vec<u8>) {
        let stride = (self.turns.len() as u32 * self.settings.turn_ticks).div_ceil(EVEN_FRAMES).max(1) as i32;
        let turn_ticks = self.settings.turn_ticks as i32;
        let mut episode = Episode::new(self.settings);
        write_frame(out.raw(r#""frames":["#), 0, &episode.ring);
        let played = self.turns.iter().zip(0..).try_for_each(|(turn, number)| {
            episode.repeat(turn, |ring| {
                if ring.tick % stride == 0 || ring.tick % turn_ticks == 0 || ring.is_decided() {
                    write_frame(out.raw(","), number, ring);
                }
            })
        });
        episode.write_result(out.raw(r#"],"result":{"#));
        match played {
            Ok(()) => out.raw(r#"},"difference":null"#),
            Err(difference) => {
                out.raw(r#"},"difference":{"turn":"#).int(difference.turn);
                out.raw(r#","reason":"#).string(&difference.reason).raw("}")
            }
        };
    }
}

fn write_frame(out: &mut Vec<u8>, turn: u32, ring: &Ring) {
    out.raw(r#"{"turn":"#)
        .int(turn)
        .raw(r#","tick":"#)
        .int(ring.tick)
        .raw(r#","radius":"#)
        .int(ring.radius());
    out.raw(r#","fighters":"#).array(ring.fighters.iter().enumerate(), |out, (seat, fighter)| {
        out.raw(r#"{"x":"#).int(fighter.position.x).raw(r#","y":"#).int(fighter.position.y);
        out.raw(r#","hp":"#).int(fighter.hp);
        let pose = match fighter.out {
            Some(out) => out.name(),
            None if fighter.is_guarding() => "guard",
            None => fighter.phase.name(),
        };
        out.raw(r#","pose":"#).word(pose);
        out.raw(r#","target":"#).int_or_null(ring.target(seat).filter(|_| fighter.is_live()));
        word_or_null(out.raw(r#","move":"#), fighter.last_action.map(|action| action.movement.name()));
        word_or_null(out.raw(r#","skill":"#), fighter.last_action.map(|action| action.skill.name())).raw("}");
    });
    out.raw("}");
}
