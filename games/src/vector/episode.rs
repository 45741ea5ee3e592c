//! One game of a vector, in its current episode, and where its moves come from.

use super::{Halt, MAX_EPISODE_MOVES, MAX_SKIPPED_EPISODES, Rules};
use crate::bots::Bot;
use crate::play::mix;
use crate::tensors::Encoded;
use crate::{Action, Rng};

pub(super) struct Episode {
    pub game: Box<dyn Encoded>,
    /// Its game's place in the vector.
    pub place: usize,
    pub number: u64,
    ply: u16,
    /// As [`crate::Play::line`], so that bots play as they would in a match with this episode's seed.
    line: u64,
    /// As [`write_number`] spells them.
    pub moves: Vec<u8>,
}

/// Gives the moves of a step, the caller's and the bots'.
pub(super) trait Source {
    fn next_move(&mut self, rules: &Rules, episode: &Episode, bot: Option<&Bot>) -> Result<Action, Halt>;

    fn may_go_on(&self) -> Result<(), Halt>;
}

/// Plays a step for the first time, and notes each move.
pub(super) struct Live<'a> {
    pub indices: std::slice::Iter<'a, u16>,
    pub out_of_time: &'a dyn Fn() -> bool,
    pub record: Vec<u8>,
}

/// Plays what [`Live`] noted, so that a changed bot cannot change a stored game.
pub(super) struct Recorded<'a>(pub &'a [u8]);

impl Source for Live<'_> {
    #[inline]
    fn next_move(&mut self, rules: &Rules, episode: &Episode, bot: Option<&Bot>) -> Result<Action, Halt> {
        let action = if let Some(bot) = bot {
            self.may_go_on()?;
            let seed = rules.seed_of(episode.place, episode.number).derive(b"bots", episode.line);
            bot.choose(&*episode.game, &mut Rng::new(&seed))
        } else {
            episode.game.action_at((*self.indices.next().expect("each game has an action")).into())
        };
        write_number(action.0, &mut self.record);
        Ok(action)
    }

    fn may_go_on(&self) -> Result<(), Halt> {
        if (self.out_of_time)() { Err(Halt::OutOfTime) } else { Ok(()) }
    }
}

impl Source for Recorded<'_> {
    #[inline]
    fn next_move(&mut self, _: &Rules, _: &Episode, _: Option<&Bot>) -> Result<Action, Halt> {
        Ok(Action(read_number(&mut self.0)))
    }

    fn may_go_on(&self) -> Result<(), Halt> {
        Ok(())
    }
}

impl Episode {
    pub fn new(rules: &Rules, place: usize, number: u64) -> Self {
        Self { game: rules.start(place, number), place, number, ply: 0, line: 0, moves: Vec::new() }
    }

    pub fn restart(&mut self, rules: &Rules) {
        self.number += 1;
        self.game = rules.start(self.place, self.number);
        (self.ply, self.line) = (0, 0);
        self.moves.clear();
    }

    #[inline]
    pub fn apply(&mut self, action: Action) {
        self.game.apply(action);
        self.ply += 1;
        self.line = mix(self.line, action.0);
        write_number(action.0, &mut self.moves);
    }

    /// Lets bots move. Returns whether the caller is now to move; if not, the episode is over.
    #[inline]
    pub fn reach_caller(&mut self, rules: &Rules, source: &mut impl Source) -> Result<bool, Halt> {
        while let Some(seat) = self.game.current_player().filter(|_| self.ply < MAX_EPISODE_MOVES) {
            let Some(bot) = rules.bots[seat] else { return Ok(true) };
            let action = source.next_move(rules, self, Some(bot))?;
            self.apply(action);
        }
        Ok(false)
    }

    /// Brings a new episode to the caller's first move. Those that end before it are shown to `skipped`.
    pub fn open(
        &mut self,
        rules: &Rules,
        source: &mut impl Source,
        mut skipped: impl FnMut(&dyn Encoded),
    ) -> Result<(), Halt> {
        for _ in 0..MAX_SKIPPED_EPISODES {
            if self.reach_caller(rules, source)? {
                return Ok(());
            }
            source.may_go_on()?;
            skipped(&*self.game);
            self.restart(rules);
        }
        Err(Halt::NeverToMove)
    }
}

/// LEB128: seven bits to a byte, lowest first. This is a stored format.
#[inline]
pub(super) fn write_number(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
pub(super) fn read_number(bytes: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first().expect("stored moves have passed their checksum");
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
}
