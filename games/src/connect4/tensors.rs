//! Connect Four as numbers.

use super::{COLUMNS, Connect4, ROWS, STRIDE, cell};
use crate::tensors::{BitWriter, Encoded, Encoding, Layout, LegalForm, Observations};
use crate::{Action, Seat};

pub(super) static ENCODING: Encoding = Encoding {
    version: 1,
    observation: &["plane 0: your discs, with row 0 at the top", "plane 1: the opponent's discs"],
    actions: "The column, from 0 (left) to 6.",
    start: |config, _, _| {
        crate::config::Options::new(config, super::CONNECT4.config)?;
        Ok(Box::new(Connect4::default()))
    },
};

const CELLS: usize = (ROWS * COLUMNS) as usize;

/// One row of a bitboard, with column 0 as its lowest bit.
fn row_of(discs: u64, row: u8) -> u64 {
    let bottom: u64 = (0..COLUMNS).map(|column| cell(column, 0)).sum();
    // The product holds a copy of column c at bit 36 + c, and no two copies meet.
    let gather: u64 = (0..COLUMNS).map(|column| 1 << (column * (STRIDE - 1))).sum();
    (discs >> row & bottom).wrapping_mul(gather) >> ((COLUMNS - 1) * (STRIDE - 1)) & ((1 << COLUMNS) - 1)
}

impl Encoded for Connect4 {
    fn layout(&self) -> Layout {
        Layout {
            shape: vec![2, ROWS.into(), COLUMNS.into()],
            bits: 2 * CELLS,
            amounts: 0,
            num_actions: COLUMNS.into(),
            legal: LegalForm::Mask,
            memory_bytes: 512,
        }
    }

    fn observe(&self, seat: Seat, out: &mut Observations) {
        let mut bits = BitWriter::new(&mut out.bits);
        for discs in [self.discs[seat], self.discs[seat ^ 1]] {
            bits.push((0..ROWS).fold(0, |plane, row| plane << COLUMNS | row_of(discs, row)), CELLS);
        }
        bits.finish();
    }

    fn write_legal_indices(&self, out: &mut Vec<u8>) {
        out.push(row_of(!(self.discs[0] | self.discs[1]), ROWS - 1) as u8);
    }

    fn action_at(&self, index: usize) -> Action {
        Action(index as u64)
    }
}
