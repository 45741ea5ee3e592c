//! Games as other programs read them: PGN, SGF and PHH, and the positions that a game went through.

mod positions;

use std::any::Any;

use serde::{Deserialize, Serialize};

pub use self::positions::write_positions;
use crate::poker::Poker;
use crate::{GameType, Play, Seat, chess, go, poker};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileFormat {
    Pgn,
    Sgf,
    /// One poker hand.
    Phh,
    /// Any number of poker hands.
    Phhs,
}

/// What a file says of a game besides its moves. It holds no id, since an id is a key.
#[derive(Clone, Copy)]
pub struct Heading<'a> {
    /// In seat order.
    pub agents: Option<&'a [String]>,
    /// Year, month and day.
    pub date: [u32; 3],
    /// The game's place in its session, counted from 1.
    pub round: Option<usize>,
}

impl Heading<'_> {
    /// A name for a format whose values cannot hold a line break.
    pub(crate) fn one_line_name(&self, seat: Seat) -> Option<String> {
        let breaks = |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}');
        Some(self.agents?[seat].replace(breaks, " "))
    }
}

impl FileFormat {
    pub const ALL: [Self; 4] = [Self::Pgn, Self::Sgf, Self::Phh, Self::Phhs];

    /// Also the extension of its files.
    pub fn name(self) -> &'static str {
        ["pgn", "sgf", "phh", "phhs"][self as usize]
    }

    fn game(self) -> &'static str {
        [&chess::CHESS, &go::GO, &poker::POKER, &poker::POKER][self as usize].name
    }

    /// The format of a file of many games: the one asked for, or else the game's own.
    pub fn for_many(game_type: &GameType, asked: Option<Self>) -> Result<Self, String> {
        let game = game_type.name;
        let Some(own) = Self::ALL.into_iter().find(|format| format.game() == game) else {
            return Err(format!("{game} has no file format: read a match's moves with history=true"));
        };
        match asked {
            Some(asked) if asked.game() != game => Err(format!(
                "format: {} is for {}; use {} for {game}",
                asked.name(),
                asked.game(),
                own.name()
            )),
            _ => Ok(if own == Self::Phh { Self::Phhs } else { own }),
        }
    }

    /// The format of one game's file. It follows from the options, and so stays the same as the game goes on.
    pub fn for_one(play: &Play, asked: Option<Self>) -> Result<Self, String> {
        let format = Self::for_many(play.game_type(), asked)?;
        let poker = (play.game() as &dyn Any).downcast_ref::<Poker>();
        let is_one_hand = poker.is_some_and(Poker::is_one_hand) && asked != Some(Self::Phhs);
        Ok(if is_one_hand { Self::Phh } else { format })
    }

    /// Appends a game of this format's kind. A poker hand is left out until it is over.
    pub fn write(self, play: &Play, heading: Heading, out: &mut String) {
        match self {
            Self::Pgn => chess::pgn::write(play, heading, out),
            Self::Sgf => go::sgf::write(play, heading, out),
            Self::Phh | Self::Phhs => poker::phh::write(play, heading, self == Self::Phhs, out),
        }
    }
}

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {
        _ = std::fmt::Write::write_fmt(&mut *$out, format_args!($($format)*))
    };
}
pub(crate) use put;
