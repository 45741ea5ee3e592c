//! Go as numbers.

use super::{Colour, Go, MAX_MOVES};
use crate::prefetch::prefetch;
use crate::tensors::{BitWriter, Encoded, Encoding, Layout, LegalForm, Observations, Stage};
use crate::{Action, Seat};

pub(super) static ENCODING: Encoding = Encoding {
    version: 1,
    observation: &[
        "plane 0: your stones, with row 0 at the top",
        "plane 1: the opponent's stones",
        "plane 2: all ones if you are white, who has the komi",
        "plane 3: all ones if the last move was a pass",
    ],
    actions: "row * size + column, with row 0 at the top, and size * size to pass.",
    start: |config, _, _| Ok(Box::new(Go::new(config)?)),
};

const PLANES: usize = 4;

impl Encoded for Go {
    fn layout(&self) -> Layout {
        let (size, points) = (self.size(), self.size() * self.size());
        Layout {
            shape: vec![PLANES, size, size],
            bits: PLANES * points,
            amounts: 0,
            num_actions: points + 1,
            legal: LegalForm::Mask,
            memory_bytes: size_of::<Self>() + 1024 + 20 * points + 24 * self.max_moves,
        }
    }

    fn observe(&self, seat: Seat, out: &mut Observations) {
        let (colour, points) = ([Colour::Black, Colour::White][seat], self.size() * self.size());
        let mut bits = BitWriter::new(&mut out.bits);
        bits.extend(self.stones(colour).words(), points);
        bits.extend(self.stones(colour.other()).words(), points);
        for flag in [colour == Colour::White, self.consecutive_passes > 0] {
            bits.fill(flag, points);
        }
        bits.finish();
    }

    fn write_legal_indices(&self, out: &mut Vec<u8>) {
        let mut bits = BitWriter::new(out);
        bits.extend(self.legal_points().words(), self.size() * self.size());
        bits.push(1, 1);
        bits.finish();
    }

    fn prefetch(&self, stage: Stage, index: usize) {
        if stage == Stage::Own {
            return prefetch(self);
        }
        // A pass has no point, and any will do.
        self.board.prefetch(stage, index.min(self.size() * self.size() - 1));
        self.superko.prefetch(stage, self.board.position().counts, self.to_play);
    }

    fn action_at(&self, index: usize) -> Action {
        Action(index as u64)
    }

    fn hit_move_limit(&self) -> bool {
        self.outcome.is_some_and(|outcome| outcome.reason == MAX_MOVES)
    }
}
