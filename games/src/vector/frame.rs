//! What a block shows after a step. Each field is its share of one tensor, in the bytes that are sent.

use serde::{Deserialize, Serialize};

use crate::tensors::{Encoded, Layout, LegalForm, Observations};

/// Where the games stand.
#[derive(Default)]
pub struct Frame {
    pub observations: Observations,
    pub seats: Vec<u8>,
    pub legal: Vec<u8>,
    /// For [`LegalForm::List`]: how many indices each game has, in two little-endian bytes.
    pub legal_counts: Vec<u8>,
}

/// What the last step did. This is a stored format, since a repeated step must get the same reply.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Transition {
    /// A little-endian 32-bit float for each game and seat.
    #[serde(with = "serde_bytes")]
    pub rewards: Vec<u8>,
    /// The same, for episodes that ended before the caller had a move. Empty when there were none.
    #[serde(with = "serde_bytes")]
    pub skipped_rewards: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub terminated: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub truncated: Vec<u8>,
    /// Of the games that ended, for the seat that the caller last moved.
    pub finals: Observations,
}

impl Frame {
    pub(super) fn clear(&mut self) {
        self.observations.clear();
        self.legal.clear();
        self.legal_counts.clear();
    }

    /// Games are shown in order. `seats` is written in place, since a step reads it as it goes.
    #[inline]
    pub(super) fn show(&mut self, row: usize, game: &dyn Encoded, layout: &Layout) {
        let seat = game.current_player().expect("a vector's games wait for the caller");
        self.seats[row] = seat as u8;
        game.observe(seat, &mut self.observations);
        let start = self.legal.len();
        game.write_legal_indices(&mut self.legal);
        if layout.legal == LegalForm::List {
            let count = (self.legal.len() - start) / size_of::<u16>();
            self.legal_counts.extend_from_slice(&(count as u16).to_le_bytes());
        }
    }

    /// Each game's packed legal actions.
    pub fn legal_rows(&self, layout: &Layout) -> impl Iterator<Item = LegalRow<'_>> {
        let (mut rest, counts) = (self.legal.as_slice(), self.legal_counts.as_chunks().0);
        let (form, mask_bytes) = (layout.legal, layout.num_actions.div_ceil(8));
        (0..self.seats.len()).map(move |row| {
            let length = match form {
                LegalForm::Mask => mask_bytes,
                LegalForm::List => usize::from(u16::from_le_bytes(counts[row])) * size_of::<u16>(),
            };
            let bytes;
            (bytes, rest) = rest.split_at(length);
            LegalRow { form, bytes }
        })
    }
}

pub struct LegalRow<'a> {
    form: LegalForm,
    bytes: &'a [u8],
}

impl LegalRow<'_> {
    #[inline]
    pub fn contains(&self, index: u16) -> bool {
        match self.form {
            LegalForm::Mask => {
                self.bytes.get(usize::from(index / 8)).is_some_and(|b| b >> (index % 8) & 1 == 1)
            }
            LegalForm::List => self.bytes.as_chunks().0.contains(&index.to_le_bytes()),
        }
    }

    /// In ascending order.
    pub fn indices(&self) -> Vec<u16> {
        match self.form {
            LegalForm::Mask => {
                (0..8 * self.bytes.len() as u16).filter(|index| self.contains(*index)).collect()
            }
            LegalForm::List => self.bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect(),
        }
    }
}

impl Transition {
    /// Nothing has happened yet to any of `games`.
    pub(super) fn clear(&mut self, games: usize, seats: usize) {
        let zeroed = [(&mut self.rewards, 4 * seats), (&mut self.terminated, 1), (&mut self.truncated, 1)];
        for (bytes, width) in zeroed {
            bytes.clear();
            bytes.resize(games * width, 0);
        }
        self.skipped_rewards.clear();
        self.finals.clear();
    }

    #[inline]
    pub(super) fn pay(&mut self, row: usize, before: &[f64], after: &[f64]) {
        let cells = &mut self.rewards.as_chunks_mut().0[row * after.len()..];
        for ((cell, before), after) in cells.iter_mut().zip(before).zip(after) {
            *cell = ((after - before) as f32).to_le_bytes();
        }
    }

    pub(super) fn pay_skipped(&mut self, row: usize, returns: &[f64]) {
        self.skipped_rewards.resize(self.rewards.len(), 0);
        for (cell, more) in
            self.skipped_rewards.as_chunks_mut().0[row * returns.len()..].iter_mut().zip(returns)
        {
            *cell = (f32::from_le_bytes(*cell) + *more as f32).to_le_bytes();
        }
    }
}
