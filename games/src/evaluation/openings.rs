//! The positions that a session's board games start from.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::config::Config;
use crate::play::mix;
use crate::{Action, Game, Play, Rng, Seed, Setup, View};

/// Random games tried for each deal. An opening that this many do not find is not easy to find.
const TRIES: u64 = 1000;

/// This is a stored format.
#[derive(Clone, Serialize, Deserialize)]
pub enum Openings {
    None,
    Random {
        plies: usize,
        /// For each deal so far, the number of the random game that opens it.
        games: Vec<u64>,
        /// The positions since one last had to be repeated.
        used: BTreeSet<u64>,
    },
    /// Taken in turn, and from the first again when they run out.
    Listed(Vec<Opening>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Opening {
    /// In place of the session's options.
    config: Option<String>,
    moves: Vec<Action>,
}

/// A random opening that has been found. This is a stored format.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Draw {
    game: u64,
    position: u64,
}

impl Opening {
    /// The moves in a text such as `1. e4 e5 2.Nf3 1-0`, without their numbers or a result.
    pub fn moves_in(text: &str) -> impl Iterator<Item = &str> {
        let words = text.split([' ', '\t', '\r', '\n', ',', ';']).filter_map(|word| word.rsplit('.').next());
        words.filter(|word| !matches!(*word, "" | "1-0" | "0-1" | "1/2-1/2" | "*"))
    }

    pub fn from_fen(start: &Play, fen: &str) -> Result<Self, String> {
        let mut config: Config =
            serde_json::from_str(&start.setup().config).expect("options are kept as JSON");
        config.insert("fen".to_owned(), fen.into());
        let play =
            Play::new(start.game_type(), &config, None, start.setup().seed).map_err(|error| error.0)?;
        unfinished(play.game())?;
        Ok(Self { config: Some(play.setup().config.clone()), moves: Vec::new() })
    }

    pub fn from_moves<'a>(start: &Play, texts: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let (mut game, mut moves) = (start.game().boxed_clone(), Vec::new());
        unfinished(&*game)?;
        for text in texts {
            let action = game.parse_action(text).map_err(|error| error.0)?;
            game.apply(action);
            unfinished(&*game)?;
            moves.push(action);
        }
        Ok(Self { config: None, moves })
    }
}

fn unfinished(game: &dyn Game) -> Result<(), String> {
    game.outcome().map_or(Ok(()), |end| Err(format!("the game is already over ({})", end.reason)))
}

impl Openings {
    /// `None` when random games hardly ever last `plies` moves.
    pub fn random(plies: usize, setup: &Setup) -> Option<Self> {
        let first = search(plies, 0, setup, &BTreeSet::new())?;
        Some(Self::Random { plies, games: vec![first.game], used: BTreeSet::from([first.position]) })
    }

    pub(super) fn draw(&self, deal: usize, setup: &Setup) -> Option<Draw> {
        let Self::Random { plies, games, used } = self else { return None };
        let first_again = || play_out(*plies, games[0], &restore(setup)).expect("it was played before");
        (deal >= games.len()).then(|| {
            search(*plies, deal, setup, used)
                .unwrap_or_else(|| Draw { game: games[0], position: position(&first_again()) })
        })
    }

    pub fn add(&mut self, draw: Draw) {
        if let Self::Random { games, used, .. } = self {
            games.push(draw.game);
            // The openings have run out, so a new round begins. That spreads the repeats evenly.
            if !used.insert(draw.position) {
                *used = BTreeSet::from([draw.position]);
            }
        }
    }

    pub(super) fn open(&self, deal: usize, setup: &Setup, seed: Seed) -> Play {
        let mut own = Setup { seed, ..setup.clone() };
        let moves = match self {
            Self::None => Vec::new(),
            Self::Random { plies, games, .. } => {
                let opened = play_out(*plies, games[deal], &restore(setup)).expect("it was played before");
                opened.moves_from(0).collect()
            }
            Self::Listed(list) => {
                let Opening { config, moves } = list[deal % list.len()].clone();
                own.config = config.unwrap_or(own.config);
                moves
            }
        };
        let mut play = restore(&own);
        moves.into_iter().for_each(|action| play.apply(action));
        play
    }
}

fn restore(setup: &Setup) -> Play {
    Play::restore(setup).expect("this setup has started a game before")
}

/// The first of a deal's random games that reaches a new position, or else the first that lasts at all.
fn search(plies: usize, deal: usize, setup: &Setup, used: &BTreeSet<u64>) -> Option<Draw> {
    let (start, first) = (restore(setup), deal as u64 * TRIES);
    let mut draws = (first..first + TRIES)
        .filter_map(|game| Some(Draw { game, position: position(&play_out(plies, game, &start)?) }))
        .peekable();
    let repeat = draws.peek().copied();
    draws.find(|draw| !used.contains(&draw.position)).or(repeat)
}

/// `None` when the game ends, or a seat has to pass.
fn play_out(plies: usize, game: u64, start: &Play) -> Option<Play> {
    let mut rng = Rng::new(&start.setup().seed.derive(b"open", game));
    let (mut play, mut name) = (start.clone(), Vec::new());
    for _ in 0..plies {
        play.game().current_player()?;
        let action = play.game().random_action(&mut rng);
        name.clear();
        play.game().write_action(action, &mut name);
        if name == b"pass" {
            return None;
        }
        play.apply(action);
    }
    play.game().current_player().and(Some(play))
}

/// A hash of the board, so that two orders of the same moves count as one opening.
fn position(play: &Play) -> u64 {
    #[derive(Deserialize)]
    struct Observation<'a> {
        #[serde(borrow)]
        board: &'a RawValue,
    }
    let mut json = Vec::new();
    play.game().write_observation(View::Public, &mut json);
    let observation: Observation = serde_json::from_slice(&json).expect("every game has a board");
    observation.board.get().bytes().map(u64::from).fold(0, mix)
}
