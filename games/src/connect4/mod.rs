//! Connect Four on bitboards. An [`Action`] is the number of its column.

mod bots;
mod tensors;

use arrayvec::ArrayVec;

use crate::config::Options;
use crate::json::{Json, excerpt};
use crate::{Action, Forfeit, Game, GameType, IllegalAction, Outcome, Returns, Rng, Seat, View};

const FOUR_IN_A_ROW: &str = "four_in_a_row";
const BOARD_FULL: &str = "board_full";

pub static CONNECT4: GameType = GameType {
    name: "connect4",
    title: "Connect Four",
    version: 1,
    min_players: 2,
    max_players: 2,
    hidden_information: false,
    rules: "Seat 0 (X) and seat 1 (O) take turns to drop a disc into one of seven columns, six discs high. \
            The first to line up four across, upwards or on a diagonal wins. If the board fills first, it is a draw.",
    action_format: "A column from 0 (left) to 6, as a string or an integer.",
    reasons: &[FOUR_IN_A_ROW, BOARD_FULL],
    config: &[],
    tensors: &tensors::ENCODING,
    start: |config, _, _| {
        Options::new(config, CONNECT4.config)?;
        Ok(Box::new(Connect4::default()))
    },
    bots: bots::BOTS,
};

const COLUMNS: u8 = 7;
const ROWS: u8 = 6;
/// Bits to a column. The spare one on top stays clear, so that no line wraps into the next column.
const STRIDE: u8 = ROWS + 1;
const MARKS: [&str; 2] = ["X", "O"];

#[derive(Clone, Debug)]
pub struct Connect4 {
    /// Each seat's discs, as [`cell`] numbers them.
    discs: [u64; 2],
    /// The columns that may be played, in ascending order. Empty once the game is over.
    open: ArrayVec<u8, { COLUMNS as usize }>,
    turn: u8,
    last_move: Option<u8>,
    /// By the seat that is not to play.
    won: bool,
    forfeit: Option<Forfeit>,
}

impl Default for Connect4 {
    fn default() -> Self {
        Self {
            discs: [0; 2],
            open: (0..COLUMNS).collect(),
            turn: 0,
            last_move: None,
            won: false,
            forfeit: None,
        }
    }
}

/// Row 0 is the bottom.
const fn cell(column: u8, row: u8) -> u64 {
    1 << (column * STRIDE + row)
}

fn has_four(discs: u64) -> bool {
    let lines = [1, STRIDE - 1, STRIDE, STRIDE + 1].map(|step| {
        let pairs = discs & (discs >> step);
        pairs & (pairs >> (2 * step))
    });
    lines[0] | lines[1] | lines[2] | lines[3] != 0
}

/// Reads `3` or `3.0`.
fn read_column(text: &str) -> Option<u8> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let is_whole = !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0');
    match whole.as_bytes() {
        [digit @ b'0'..=b'6'] if is_whole => Some(digit - b'0'),
        _ => None,
    }
}

impl Connect4 {
    /// The cell on which a disc would come to rest in an open column.
    fn landing(&self, column: u8) -> u64 {
        let taken = self.discs[0] | self.discs[1];
        // The carry of the addition runs up through the column's discs.
        (taken + cell(column, 0)) & !taken
    }

    fn mark_at(&self, column: u8, row: u8) -> u8 {
        let [first, second] = self.discs.map(|discs| usize::from(discs & cell(column, row) != 0));
        b".XO"[first + 2 * second]
    }

    fn refuse(&self, fault: String) -> IllegalAction {
        let open: Vec<_> = self.open.iter().map(u8::to_string).collect();
        IllegalAction(format!("{fault}: play one of {}", open.join(", ")))
    }
}

impl Game for Connect4 {
    fn boxed_clone(&self) -> Box<dyn Game> {
        Box::new(self.clone())
    }

    fn num_players(&self) -> usize {
        2
    }

    fn current_player(&self) -> Option<Seat> {
        (!self.open.is_empty()).then_some(self.turn.into())
    }

    fn outcome(&self) -> Option<Outcome> {
        if self.won {
            let reason = self.forfeit.map_or(FOUR_IN_A_ROW, Forfeit::reason);
            return Some(Outcome { winner: Some(Seat::from(self.turn ^ 1)), reason });
        }
        self.open.is_empty().then_some(Outcome { winner: None, reason: BOARD_FULL })
    }

    fn returns(&self) -> Returns {
        Outcome::board_returns(self.outcome())
    }

    fn parse_action(&self, text: &str) -> Result<Action, IllegalAction> {
        match read_column(text.trim()) {
            Some(column) if self.open.contains(&column) => Ok(Action(column.into())),
            Some(column) => Err(self.refuse(format!("column {column} is full"))),
            None => Err(self.refuse(format!("'{}' is not a column", excerpt(text.trim())))),
        }
    }

    fn apply(&mut self, action: Action) {
        let column = action.0 as u8;
        let disc = self.landing(column);
        let discs = &mut self.discs[usize::from(self.turn)];
        *discs |= disc;
        self.won = has_four(*discs);
        if self.won {
            self.open.clear();
        } else if disc == cell(column, ROWS - 1) {
            self.open.retain(|open| *open != column);
        }
        self.turn ^= 1;
        self.last_move = Some(column);
    }

    fn forfeit(&mut self, why: Forfeit) -> bool {
        (self.won, self.forfeit) = (true, Some(why));
        self.open.clear();
        false
    }

    fn random_action(&self, rng: &mut Rng) -> Action {
        Action(rng.choose(&self.open).into())
    }

    fn write_action(&self, action: Action, out: &mut Vec<u8>) {
        out.push(b'0' + action.0 as u8);
    }

    fn write_legal_actions(&self, out: &mut Vec<u8>) {
        out.array(&self.open, |out, column| out.extend_from_slice(&[b'"', b'0' + column, b'"']));
    }

    fn write_observation(&self, _view: View, out: &mut Vec<u8>) {
        out.raw(r#"{"board":"#).array((0..ROWS).rev(), |out, row| {
            let mut text = [b'"'; COLUMNS as usize + 2];
            for column in 0..COLUMNS {
                text[usize::from(column) + 1] = self.mark_at(column, row);
            }
            out.extend_from_slice(&text);
        });
        out.raw(r#","to_play":"#).word(MARKS[usize::from(self.turn)]);
        out.raw(r#","last_move":"#).int_or_null(self.last_move).raw("}");
    }
}
