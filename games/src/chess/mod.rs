//! Chess. shakmaty keeps the position, and knows attacks, castling, en passant and SAN.

mod bots;
mod fen;
mod legal;
mod observation;
mod parse;
pub(crate) mod pgn;
mod refusal;
mod repetition;
mod sliders;
mod tensors;
mod uci;

use shakmaty::{Color, Position};

use crate::config::{Config, ConfigError, ConfigOption, Options};
use crate::json::Json;
use crate::{Action, Forfeit, Game, GameType, IllegalAction, Outcome, Returns, Rng, Seat, View};
use legal::LegalMoves;
use repetition::Repetitions;
use uci::Uci;

const CHECKMATE: &str = "checkmate";
const STALEMATE: &str = "stalemate";
const INSUFFICIENT_MATERIAL: &str = "insufficient_material";
const THREEFOLD_REPETITION: &str = "threefold_repetition";
const FIFTY_MOVES: &str = "fifty_moves";
const SEVENTYFIVE_MOVES: &str = "seventyfive_moves";
const RESIGNATION: &str = "resignation";
const MAX_PLIES: &str = "max_plies";

pub static CHESS: GameType = GameType {
    name: "chess",
    title: "Chess",
    version: 1,
    min_players: 2,
    max_players: 2,
    hidden_information: false,
    rules: "Standard chess, with seat 0 as white. Nobody has to claim a draw: the third occurrence of a position, \
            or fifty moves a side without a capture or a pawn move, ends the game.",
    action_format: "UCI (e2e4, e7e8q, e1g1 to castle), SAN (Nf3, O-O, exd8=Q+) or resign.",
    reasons: &[
        CHECKMATE,
        STALEMATE,
        INSUFFICIENT_MATERIAL,
        THREEFOLD_REPETITION,
        FIFTY_MOVES,
        // The API names it, though the third occurrence always comes first.
        "fivefold_repetition",
        SEVENTYFIVE_MOVES,
        RESIGNATION,
        MAX_PLIES,
    ],
    config: &[
        ConfigOption {
            name: "fen",
            r#type: "string",
            default: r#""rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1""#,
            description: "The position to start from. The two move counters may be left out.",
            secret: false,
        },
        ConfigOption {
            name: "max_plies",
            r#type: "integer",
            default: "500",
            description: "The match is drawn once this many plies have been played in it, 1 to 2000.",
            secret: false,
        },
    ],
    tensors: &tensors::ENCODING,
    start: |config, _, _| Ok(Box::new(Chess::new(config)?)),
    bots: bots::BOTS,
};

/// The number that a1a1 would have. [`Uci`] numbers the other actions.
const RESIGN: Action = Action(0);

/// The halfmove clock at which the game is drawn.
const FIFTY_MOVE_CLOCK: u32 = 100;
/// Only a FEN can set the clock this high.
const SEVENTYFIVE_MOVE_CLOCK: u32 = 150;

/// Owns nothing on the heap, so a clone is one copy.
#[derive(Clone, Debug)]
pub struct Chess {
    position: shakmaty::Chess,
    /// The moves of `position`, even if the game has ended there in a draw or a resignation.
    legal: LegalMoves,
    repetitions: Repetitions,
    last_move: Option<Uci>,
    plies_left: u16,
    outcome: Option<Outcome>,
}

fn seat_of(color: Color) -> Seat {
    color.fold_wb(0, 1)
}

impl Chess {
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        let options = Options::new(config, CHESS.config)?;
        let position = options.get("fen").map(fen::read).transpose()?.unwrap_or_default();
        let mut game = Self {
            legal: LegalMoves::of(&position),
            position,
            repetitions: Repetitions::default(),
            last_move: None,
            plies_left: options.integer("max_plies", 1..=2000)?.unwrap_or(500) as u16,
            outcome: None,
        };
        game.outcome = game.judge();
        Ok(game)
    }

    /// How the game ends in this position, if it does. The order of the tests is part of the rules.
    fn judge(&self) -> Option<Outcome> {
        let position = &self.position;
        let reason = if self.legal.is_empty() && self.legal.in_check {
            return Some(self.lost_by(CHECKMATE));
        } else if position.is_insufficient_material() {
            INSUFFICIENT_MATERIAL
        } else if self.legal.is_empty() {
            STALEMATE
        } else if position.halfmoves() >= SEVENTYFIVE_MOVE_CLOCK {
            SEVENTYFIVE_MOVES
        } else if position.halfmoves() >= FIFTY_MOVE_CLOCK {
            FIFTY_MOVES
        } else if self.repetitions.is_threefold(position.board()) {
            THREEFOLD_REPETITION
        } else if self.plies_left == 0 {
            MAX_PLIES
        } else {
            return None;
        };
        Some(Outcome { winner: None, reason })
    }

    /// A loss for the side to move.
    fn lost_by(&self, reason: &'static str) -> Outcome {
        Outcome { winner: Some(seat_of(!self.position.turn())), reason }
    }
}

impl Game for Chess {
    fn boxed_clone(&self) -> Box<dyn Game> {
        Box::new(self.clone())
    }

    fn num_players(&self) -> usize {
        2
    }

    fn current_player(&self) -> Option<Seat> {
        self.outcome.is_none().then(|| seat_of(self.position.turn()))
    }

    fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    fn returns(&self) -> Returns {
        Outcome::board_returns(self.outcome)
    }

    fn parse_action(&self, text: &str) -> Result<Action, IllegalAction> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("resign") {
            return Ok(RESIGN);
        }
        parse::legal_move(self, text).map(Uci::action).ok_or_else(|| refusal::explain(&self.position, text))
    }

    fn apply(&mut self, action: Action) {
        let Some(uci) = Uci::from_action(action) else {
            self.outcome = Some(self.lost_by(RESIGNATION));
            return;
        };
        let played = uci.to_move(&self.position);
        self.repetitions.record(&self.position, played);
        self.position.play_unchecked(played);
        self.legal = LegalMoves::of(&self.position);
        self.last_move = Some(uci);
        self.plies_left -= 1;
        self.outcome = self.judge();
    }

    fn forfeit(&mut self, why: Forfeit) -> bool {
        self.outcome = Some(self.lost_by(why.reason()));
        false
    }

    fn random_action(&self, rng: &mut Rng) -> Action {
        self.legal.choose(rng).action()
    }

    fn write_action(&self, action: Action, out: &mut Vec<u8>) {
        match Uci::from_action(action) {
            Some(uci) => uci.write(out),
            None => out.extend_from_slice(b"resign"),
        }
    }

    fn write_legal_actions(&self, out: &mut Vec<u8>) {
        if self.outcome.is_some() {
            out.raw("[]");
        } else {
            self.legal.write(out);
        }
    }

    fn write_observation(&self, _view: View, out: &mut Vec<u8>) {
        observation::write(self, out);
    }
}
