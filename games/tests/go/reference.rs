//! The rules written as plainly as possible, sharing nothing with the real ones.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

pub struct Reference {
    size: usize,
    board: Vec<u8>,
    seen: HashSet<Vec<u8>>,
    moves: usize,
    captures: [usize; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    Occupied,
    Suicide,
    Repeat { captures: bool },
}

impl Reference {
    pub fn new(size: usize) -> Self {
        Self { size, board: vec![b'.'; size * size], seen: HashSet::new(), moves: 0, captures: [0; 2] }
    }

    pub fn name(&self, point: usize) -> String {
        let letter = ('A'..='T').filter(|&letter| letter != 'I').nth(point % self.size).unwrap();
        format!("{letter}{}", self.size - point / self.size)
    }

    fn mover_and_enemy(&self) -> (u8, u8) {
        if self.moves.is_multiple_of(2) { (b'X', b'O') } else { (b'O', b'X') }
    }

    fn around(&self, point: usize, steps: [(isize, isize); 4]) -> impl Iterator<Item = usize> + use<> {
        let size = self.size;
        steps.into_iter().filter_map(move |(down, right)| {
            let row = (point / size).checked_add_signed(down).filter(|&row| row < size)?;
            let column = (point % size).checked_add_signed(right).filter(|&column| column < size)?;
            Some(row * size + column)
        })
    }

    fn sides(&self, point: usize) -> impl Iterator<Item = usize> + use<> {
        self.around(point, [(-1, 0), (1, 0), (0, -1), (0, 1)])
    }

    /// The like points joined to `start`, and the marks that border them.
    fn region(&self, board: &[u8], start: usize) -> (Vec<usize>, BTreeSet<u8>) {
        let (mut region, mut border, mut visited) = (vec![start], BTreeSet::new(), vec![false; board.len()]);
        visited[start] = true;
        let mut done = 0;
        while let Some(&point) = region.get(done) {
            for side in self.sides(point) {
                if board[side] != board[start] {
                    border.insert(board[side]);
                } else if !std::mem::replace(&mut visited[side], true) {
                    region.push(side);
                }
            }
            done += 1;
        }
        (region, border)
    }

    /// The board after a stone, and how many it captures.
    pub fn try_stone(&self, point: usize) -> Result<(Vec<u8>, usize), Refusal> {
        if self.board[point] != b'.' {
            return Err(Refusal::Occupied);
        }
        let (mover, enemy) = self.mover_and_enemy();
        let (mut board, mut captured) = (self.board.clone(), 0);
        board[point] = mover;
        for side in self.sides(point) {
            if board[side] == enemy {
                let (chain, border) = self.region(&board, side);
                if !border.contains(&b'.') {
                    captured += chain.len();
                    chain.into_iter().for_each(|stone| board[stone] = b'.');
                }
            }
        }
        if !self.region(&board, point).1.contains(&b'.') {
            return Err(Refusal::Suicide);
        }
        if self.seen.contains(&board) {
            return Err(Refusal::Repeat { captures: captured > 0 });
        }
        Ok((board, captured))
    }

    /// `None` passes.
    pub fn play(&mut self, point: Option<usize>) {
        if let Some(point) = point {
            let (board, captured) = self.try_stone(point).unwrap();
            self.captures[self.moves % 2] += captured;
            self.seen.insert(board.clone());
            self.board = board;
        }
        self.moves += 1;
    }

    pub fn is_own_eye(&self, point: usize) -> bool {
        let (mover, enemy) = self.mover_and_enemy();
        let diagonals: Vec<_> = self.around(point, [(-1, -1), (-1, 1), (1, -1), (1, 1)]).collect();
        let enemies = diagonals.iter().filter(|&&diagonal| self.board[diagonal] == enemy).count();
        self.sides(point).all(|side| self.board[side] == mover)
            && enemies <= usize::from(diagonals.len() == 4)
    }

    fn area(&self, mark: u8) -> f64 {
        let (mut area, mut counted) = (0, vec![false; self.board.len()]);
        for point in 0..self.board.len() {
            if self.board[point] == mark {
                area += 1;
            } else if self.board[point] == b'.' && !counted[point] {
                let (region, border) = self.region(&self.board, point);
                area += if border == BTreeSet::from([mark]) { region.len() } else { 0 };
                region.into_iter().for_each(|point| counted[point] = true);
            }
        }
        area as f64
    }

    /// The fields of the observation that depend on the board.
    pub fn observation(&self, komi: f64) -> Value {
        let rows: Vec<_> = self.board.chunks(self.size).map(String::from_utf8_lossy).collect();
        let (black, white) = (self.area(b'X'), self.area(b'O') + komi);
        json!({
            "board": rows,
            "captures": {"black": self.captures[0], "white": self.captures[1]},
            "area_score": {"black": black, "white": white, "margin": black - white},
        })
    }
}
