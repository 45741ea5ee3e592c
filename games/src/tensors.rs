//! Games as numbers, for neural networks: observation tensors and action indices.

use serde::{Deserialize, Serialize, Serializer};

use crate::config::{Config, ConfigError};
use crate::prefetch::prefetch;
use crate::{Action, Game, Seat, Seed};

pub type StartEncoded = fn(&Config, agents: Option<usize>, &Seed) -> Result<Box<dyn Encoded>, ConfigError>;

/// How one kind of game is turned into numbers.
#[derive(Debug, Serialize)]
pub struct Encoding {
    /// Trained networks depend on every cell and index, so it changes if any of them does.
    pub version: u32,
    /// The parts of an observation, in order.
    pub observation: &'static [&'static str],
    pub actions: &'static str,
    #[serde(skip)]
    pub start: StartEncoded,
}

/// The sizes, which depend on a game's options.
#[derive(Clone, Debug, Serialize)]
pub struct Layout {
    /// Flattened, an observation is `bits` cells of 0 or 1 and then `amounts` numbers.
    pub shape: Vec<usize>,
    pub bits: usize,
    pub amounts: usize,
    pub num_actions: usize,
    pub legal: LegalForm,
    /// About the most memory that one game takes, with its stored moves and its share of a reply.
    #[serde(skip)]
    pub memory_bytes: usize,
}

/// How legal actions are packed: whichever is smaller in this game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LegalForm {
    /// One bit for each index, padded to a byte.
    Mask,
    /// The indices in ascending order, two little-endian bytes each.
    List,
}

/// The `tensors` field of a game or a vector.
#[derive(Serialize)]
pub struct Description<'a> {
    #[serde(flatten)]
    pub encoding: &'a Encoding,
    #[serde(flatten)]
    pub layout: &'a Layout,
}

pub(crate) fn serialize_with_defaults<S: Serializer>(
    encoding: &&Encoding,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let game = (encoding.start)(&Config::new(), None, &Seed::from(0)).map_err(serde::ser::Error::custom)?;
    Description { encoding, layout: &game.layout() }.serialize(serializer)
}

/// How many pointers lie between a game and the memory to be loaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Own,
    Near,
    Far,
}

pub trait Encoded: Game {
    /// The game must be at its start.
    fn layout(&self) -> Layout;

    /// Appends what `seat` may see, from its own side. The game may be over.
    fn observe(&self, seat: Seat, out: &mut Observations);

    /// Appends the legal indices in the layout's [`LegalForm`]. The game must not be over.
    fn write_legal_indices(&self, out: &mut Vec<u8>);

    /// The move that a legal index stands for.
    fn action_at(&self, index: usize) -> Action;

    /// Starts to load what playing a legal index will need. Each stage may read what the one before has loaded.
    fn prefetch(&self, stage: Stage, _index: usize) {
        if stage == Stage::Own {
            prefetch(self);
        }
    }

    /// Whether `returns` can change before the game ends.
    fn pays_early(&self) -> bool {
        false
    }

    /// Whether it was a limit on its length that ended the game.
    fn hit_move_limit(&self) -> bool {
        false
    }
}

/// Observations one after another, as they are sent. This is a stored format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Observations {
    /// Eight cells to a byte, lowest bit first. Each observation starts a new byte.
    #[serde(with = "serde_bytes")]
    pub bits: Vec<u8>,
    /// Little-endian 32-bit floats.
    #[serde(with = "serde_bytes")]
    pub amounts: Vec<u8>,
}

impl Observations {
    pub(crate) fn clear(&mut self) {
        self.bits.clear();
        self.amounts.clear();
    }

    #[inline]
    pub(crate) fn amount(&mut self, amount: f32) {
        self.amounts.extend_from_slice(&amount.to_le_bytes());
    }
}

/// Packs runs of bits end to end.
pub(crate) struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    pending: u128,
    filled: usize,
}

impl<'a> BitWriter<'a> {
    #[inline]
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, pending: 0, filled: 0 }
    }

    /// Appends the low `count` bits of `word`, 1 to 64 of them.
    #[inline(always)]
    pub fn push(&mut self, word: u64, count: usize) {
        self.pending |= u128::from(word & u64::MAX >> (64 - count)) << (self.filled % 64);
        self.filled += count;
        if self.filled >= 64 {
            self.out.extend_from_slice(&(self.pending as u64).to_le_bytes());
            self.pending >>= 64;
            self.filled -= 64;
        }
    }

    /// Appends the first `count` bits of `words`.
    #[inline(always)]
    pub fn extend(&mut self, words: &[u64], count: usize) {
        for word in &words[..count / 64] {
            self.push(*word, 64);
        }
        if !count.is_multiple_of(64) {
            self.push(words[count / 64], count % 64);
        }
    }

    /// Appends `count` bits that are all `flag`.
    #[inline(always)]
    pub fn fill(&mut self, flag: bool, count: usize) {
        (0..count).step_by(64).for_each(|done| self.push(filled(flag), (count - done).min(64)));
    }

    /// Pads to a whole byte.
    #[inline]
    pub fn finish(self) {
        let end = self.out.len() + self.filled.div_ceil(8);
        self.out.extend_from_slice(&(self.pending as u64).to_le_bytes());
        self.out.truncate(end);
    }
}

/// A word that is all ones or all zeros.
#[inline]
pub(crate) fn filled(flag: bool) -> u64 {
    u64::from(flag).wrapping_neg()
}
