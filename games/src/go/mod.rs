//! Go with area scoring and positional superko.

mod bitboard;
mod board;
mod bots;
mod grid;
mod observation;
mod options;
mod position;
pub(crate) mod sgf;
mod superko;
mod tensors;

pub use bitboard::{Bitboard, Point};
pub use position::Colour;

use self::board::Board;
use self::options::{OPTIONS, Settings};
use self::superko::{Repeat, Superko};
use crate::config::{Config, ConfigError};
use crate::json::{Json, excerpt};
use crate::{Action, Forfeit, Game, GameType, IllegalAction, Outcome, Returns, Rng, Seat, View};

const TWO_PASSES: &str = "two_passes";
const RESIGNATION: &str = "resignation";
const MAX_MOVES: &str = "max_moves";

pub static GO: GameType = GameType {
    name: "go",
    title: "Go",
    version: 1,
    min_players: 2,
    max_players: 2,
    hidden_information: false,
    rules: "Seat 0 is black and moves first. A stone may not be suicide or bring back an earlier board \
            (positional superko). The game ends on two passes in a row, a resignation or max_moves. Each side \
            scores its stones, all taken as alive, and the empty regions that only it borders; white adds komi.",
    action_format: "A point as in GTP, such as D4: a column letter, skipping I, then a row counted from the \
                    bottom. Or pass, or resign. Any case.",
    reasons: &[TWO_PASSES, RESIGNATION, MAX_MOVES],
    config: OPTIONS,
    tensors: &tensors::ENCODING,
    start: |config, _, _| Ok(Box::new(Go::new(config)?)),
    bots: bots::BOTS,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Move {
    Stone(Point),
    Pass,
    Resign,
}

#[derive(Clone)]
pub struct Go {
    board: Board,
    superko: Superko,
    komi: f64,
    max_moves: usize,
    to_play: Colour,
    /// The stones that each colour has taken.
    captures: [u16; 2],
    consecutive_passes: u8,
    last_move: Option<Move>,
    move_number: usize,
    outcome: Option<Outcome>,
}

impl Go {
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        let Settings { size, komi, max_moves } = Settings::read(config)?;
        Ok(Self {
            board: Board::new(size),
            // Room for most games. A longer one doubles it.
            superko: Superko::with_capacity(max_moves.min(size * size * 3 / 2)),
            komi,
            max_moves,
            to_play: Colour::Black,
            captures: [0; 2],
            consecutive_passes: 0,
            last_move: None,
            move_number: 0,
            outcome: None,
        })
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.board.grid.size
    }

    #[inline]
    pub fn stones(&self, colour: Colour) -> Bitboard {
        self.board.stones(colour)
    }

    /// Exactly the points where the seat to act may play: none once the game is over.
    pub fn legal_points(&self) -> Bitboard {
        if self.outcome.is_some() {
            return Bitboard::default();
        }
        self.superko.allowed(&self.board, self.to_play, self.board.playable(self.to_play))
    }

    /// The points that a rollout chooses among: the legal ones, less the mover's own eyes.
    fn rollout_points(&self) -> Bitboard {
        self.legal_points() - self.board.eyes(self.to_play)
    }

    /// Black's and white's score as the board stands, with komi.
    fn score(&self) -> [f64; 2] {
        let [black, white] = self.board.areas();
        [black as f64, white as f64 + self.komi]
    }

    /// Black's score less white's, once the game has ended by counting.
    pub fn final_margin(&self) -> Option<f64> {
        self.outcome.filter(|outcome| [TWO_PASSES, MAX_MOVES].contains(&outcome.reason))?;
        let [black, white] = self.score();
        Some(black - white)
    }

    /// The stored numbering: the points in reading order, then pass, then resign.
    #[inline]
    fn encode(&self, chosen: Move) -> Action {
        let number = match chosen {
            Move::Stone(point) => point,
            Move::Pass => self.board.grid.num_points(),
            Move::Resign => self.board.grid.num_points() + 1,
        };
        Action(number as u64)
    }

    #[inline]
    fn decode(&self, action: Action) -> Move {
        match (action.0 as usize).checked_sub(self.board.grid.num_points()) {
            None => Move::Stone(action.0 as Point),
            Some(0) => Move::Pass,
            Some(_) => Move::Resign,
        }
    }

    fn name(&self, chosen: Move) -> &'static str {
        match chosen {
            Move::Stone(point) => self.board.grid.name(point),
            Move::Pass => "pass",
            Move::Resign => "resign",
        }
    }

    /// Why the seat to act may not play on a point, as the rest of a sentence that begins with its name.
    fn objection(&self, point: Point) -> Option<&'static str> {
        if self.board.colour_at(point).is_some() {
            return Some("is occupied");
        }
        if !self.board.playable(self.to_play).contains(point) {
            return Some("is suicide: it captures nothing and leaves its own chain without a liberty");
        }
        self.superko.repeat(&self.board, self.to_play, point).map(|repeat| match repeat {
            Repeat::Ko => "retakes the ko at once: play elsewhere first",
            Repeat::Superko => "would repeat an earlier position, which superko forbids",
        })
    }

    #[inline]
    fn place(&mut self, point: Point) {
        let colour = self.to_play;
        self.board.play(colour, point, |stone| {
            self.captures[colour as usize] += 1;
            self.superko.record_capture(colour.other(), stone);
        });
        self.superko.record_move(colour, point, self.board.position());
        self.consecutive_passes = 0;
    }

    fn finish_by_score(&mut self, reason: &'static str) {
        let [black, white] = self.score();
        self.outcome =
            Some(Outcome { winner: (black != white).then_some(Seat::from(white > black)), reason });
    }
}

impl Game for Go {
    fn boxed_clone(&self) -> Box<dyn Game> {
        Box::new(self.clone())
    }

    fn num_players(&self) -> usize {
        2
    }

    fn current_player(&self) -> Option<Seat> {
        self.outcome.is_none().then_some(self.to_play as Seat)
    }

    fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    fn returns(&self) -> Returns {
        Outcome::board_returns(self.outcome)
    }

    fn parse_action(&self, text: &str) -> Result<Action, IllegalAction> {
        let text = text.trim();
        let mut words = [Move::Pass, Move::Resign].into_iter();
        if let Some(word) = words.find(|&word| text.eq_ignore_ascii_case(self.name(word))) {
            return Ok(self.encode(word));
        }
        let grid = self.board.grid;
        let point = grid.parse(text).map_err(|why| IllegalAction(format!("'{}' {why}", excerpt(text))))?;
        match self.objection(point) {
            Some(why) => Err(IllegalAction(format!("{} {why}", grid.name(point)))),
            None => Ok(self.encode(Move::Stone(point))),
        }
    }

    fn apply(&mut self, action: Action) {
        let chosen = self.decode(action);
        match chosen {
            Move::Stone(point) => self.place(point),
            Move::Pass => self.consecutive_passes += 1,
            Move::Resign => {
                self.outcome =
                    Some(Outcome { winner: Some(self.to_play.other() as Seat), reason: RESIGNATION });
                return;
            }
        }
        self.to_play = self.to_play.other();
        self.last_move = Some(chosen);
        self.move_number += 1;
        if self.consecutive_passes == 2 {
            self.finish_by_score(TWO_PASSES);
        } else if self.move_number == self.max_moves {
            self.finish_by_score(MAX_MOVES);
        }
    }

    fn forfeit(&mut self, why: Forfeit) -> bool {
        self.outcome = Some(Outcome { winner: Some(self.to_play.other() as Seat), reason: why.reason() });
        false
    }

    /// One draw picks among the points in reading order, and a forced pass draws nothing. So what a seed
    /// plays depends on the rules alone, and not on how the board is kept.
    fn random_action(&self, rng: &mut Rng) -> Action {
        let points = self.rollout_points();
        let point = if points.is_empty() { None } else { points.nth(rng.below(points.count())) };
        self.encode(point.map_or(Move::Pass, Move::Stone))
    }

    fn write_action(&self, action: Action, out: &mut Vec<u8>) {
        out.raw(self.name(self.decode(action)));
    }

    fn write_legal_actions(&self, out: &mut Vec<u8>) {
        out.raw("[");
        if self.outcome.is_none() {
            self.board.grid.write_items(self.legal_points(), out);
            out.word(self.name(Move::Pass));
        }
        out.raw("]");
    }

    fn write_observation(&self, _view: View, out: &mut Vec<u8>) {
        observation::write_observation(self, out);
    }

    fn write_result_fields(&self, out: &mut Vec<u8>) {
        observation::write_score(self, out.raw(r#","score":"#));
    }
}
