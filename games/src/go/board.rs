//! Stones, chains and captures. The board knows nothing of turns or of earlier positions.

use arrayvec::ArrayVec;

use super::bitboard::{Bitboard, Point};
use super::grid::{Grid, MAX_SIZE};
use super::position::{Colour, Position};
use crate::prefetch::prefetch;
use crate::tensors::Stage;

/// A chain's liberties, each counted once for every stone that it touches, so that an update is one
/// addition. From the low bits up: their number (12 bits), their sum (20) and the sum of their squares.
/// The largest board has 684 pairs of neighbours, so no field overflows.
#[derive(Clone, Copy, Default)]
struct Liberties(u64);

impl Liberties {
    #[inline]
    fn of(point: Point) -> u64 {
        let point = point as u64;
        1 | point << 12 | (point * point) << 32
    }

    /// Whether they are all one point: by Cauchy-Schwarz, only then is n Σx² equal to (Σx)².
    #[inline]
    fn are_one_point(self) -> bool {
        let (number, sum, squares) = (self.0 & 0xfff, self.0 >> 12 & 0xf_ffff, self.0 >> 32);
        number * squares == sum * sum
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Content {
    #[default]
    Empty,
    Stone(Colour),
    OffBoard,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    content: Content,
    /// The stone that stands for this stone's chain. `length` and `liberties` hold only there.
    head: u16,
    /// The chain's stones form a ring.
    next: u16,
    length: u16,
    liberties: Liberties,
}

#[derive(Clone)]
pub struct Board {
    pub grid: &'static Grid,
    position: Position,
    /// The stones, of both colours, whose chain has one liberty.
    in_atari: Bitboard,
    /// One for each point, and a last one for all that is off the board.
    cells: Box<[Cell]>,
}

impl Board {
    pub fn new(size: usize) -> Self {
        let grid = Grid::of_size(size);
        let mut cells = vec![Cell::default(); grid.num_points() + 1].into_boxed_slice();
        cells[grid.num_points()].content = Content::OffBoard;
        Self { grid, position: Position::default(), in_atari: Bitboard::default(), cells }
    }

    #[inline]
    pub fn position(&self) -> &Position {
        &self.position
    }

    #[inline]
    pub fn stones(&self, colour: Colour) -> Bitboard {
        self.position.stones[colour as usize]
    }

    #[inline]
    pub fn empty(&self) -> Bitboard {
        self.grid.all - self.stones(Colour::Black) - self.stones(Colour::White)
    }

    #[inline]
    pub fn colour_at(&self, point: Point) -> Option<Colour> {
        match self.cells[point].content {
            Content::Stone(colour) => Some(colour),
            Content::Empty | Content::OffBoard => None,
        }
    }

    /// The empty points where a stone of `colour` is no suicide: those beside an empty point, a chain of
    /// its own with a liberty to spare, or an enemy chain that it captures.
    #[inline]
    pub fn playable(&self, colour: Colour) -> Bitboard {
        let (empty, own, enemy) = (self.empty(), self.stones(colour), self.stones(colour.other()));
        self.grid.touching(empty, empty | (own - self.in_atari) | (enemy & self.in_atari))
    }

    /// The points of `among`, all empty, where a stone of `colour` captures.
    #[inline]
    pub fn capturing(&self, colour: Colour, among: Bitboard) -> Bitboard {
        self.grid.touching(among, self.stones(colour.other()) & self.in_atari)
    }

    /// The empty points with only stones of `colour` beside them and at most one enemy diagonal, or
    /// none on an edge.
    #[inline]
    pub fn eyes(&self, colour: Colour) -> Bitboard {
        let empty = self.empty();
        let enclosed = empty - self.grid.touching(empty, self.grid.all - self.stones(colour));
        if enclosed.is_empty() {
            return enclosed;
        }
        let [once, twice] = self.grid.diagonal_to(enclosed, self.stones(colour.other()));
        enclosed - twice - (once & self.grid.edge)
    }

    /// Each colour's stones plus the empty points that reach only that colour.
    pub fn areas(&self) -> [usize; 2] {
        let [black, white] = self.position.stones;
        let [near_black, near_white] = [black, white].map(|stones| self.grid.flood(stones, self.empty()));
        [(black | (near_black - near_white)).count(), (white | (near_white - near_black)).count()]
    }

    /// The position that a stone on a playable point would leave.
    pub fn position_after(&self, colour: Colour, point: Point) -> Position {
        let mut after = self.position;
        after.add(colour, point);
        // Found in the bitboards, since in a vector's games the cells are seldom in the cache.
        let mut doomed = self.stones(colour.other()) & self.in_atari;
        let mut front = ArrayVec::<u16, { MAX_SIZE * MAX_SIZE }>::new();
        front.push(point as u16);
        while let Some(reached) = front.pop() {
            for side in self.grid.neighbours(reached.into()) {
                if doomed.contains(side) {
                    doomed.toggle(side);
                    after.remove(colour.other(), side);
                    front.push(side as u16);
                }
            }
        }
        after
    }

    /// Puts a stone on a playable point, and reports each stone that it captures.
    #[inline]
    pub fn play(&mut self, colour: Colour, point: Point, mut on_capture: impl FnMut(Point)) {
        let sides = self.grid.neighbours(point);
        let mut liberties = Liberties::default();
        for side in sides {
            match self.cells[side].content {
                Content::Empty => liberties.0 += Liberties::of(side),
                Content::Stone(_) => self.cells[self.head(side)].liberties.0 -= Liberties::of(point),
                Content::OffBoard => {}
            }
        }
        let (content, itself) = (Content::Stone(colour), point as u16);
        self.cells[point] = Cell { content, head: itself, next: itself, length: 1, liberties };
        self.position.add(colour, point);
        for side in sides {
            let Some(side_colour) = self.colour_at(side) else { continue };
            let head = self.head(side);
            if side_colour == colour {
                self.join(head, self.head(point));
            } else if self.cells[head].liberties.0 == 0 {
                self.capture(side_colour, head, &mut on_capture);
            } else {
                self.update_atari(head);
            }
        }
        self.update_atari(self.head(point));
    }

    /// See [`crate::tensors::Encoded::prefetch`].
    #[inline]
    pub fn prefetch(&self, stage: Stage, point: Point) {
        for side in self.grid.neighbours(point) {
            prefetch(&self.cells[if stage == Stage::Far { self.head(side) } else { side }].head);
        }
    }

    #[inline]
    fn head(&self, stone: Point) -> Point {
        self.cells[stone].head.into()
    }

    /// Makes two chains one. The shorter takes the longer's head and its mark in `in_atari`.
    #[inline]
    fn join(&mut self, first: Point, second: Point) {
        if first == second {
            return;
        }
        let first_is_longer = self.cells[first].length >= self.cells[second].length;
        let (head, absorbed) = if first_is_longer { (first, second) } else { (second, first) };
        let Cell { length, liberties, next, .. } = self.cells[absorbed];
        let marked = self.in_atari.contains(head);
        let mut stone = absorbed;
        for _ in 0..length {
            self.cells[stone].head = head as u16;
            self.in_atari.set(stone, marked);
            stone = self.cells[stone].next.into();
        }
        self.cells[absorbed].next = std::mem::replace(&mut self.cells[head].next, next);
        self.cells[head].length += length;
        self.cells[head].liberties.0 += liberties.0;
    }

    fn capture(&mut self, colour: Colour, head: Point, on_capture: &mut impl FnMut(Point)) {
        let mut stone = head;
        for _ in 0..self.cells[head].length {
            self.cells[stone].content = Content::Empty;
            self.position.remove(colour, stone);
            self.in_atari.set(stone, false);
            on_capture(stone);
            for side in self.grid.neighbours(stone) {
                if self.colour_at(side) == Some(colour.other()) {
                    let captor = self.head(side);
                    self.cells[captor].liberties.0 += Liberties::of(stone);
                    self.update_atari(captor);
                }
            }
            stone = self.cells[stone].next.into();
        }
    }

    #[inline]
    fn update_atari(&mut self, head: Point) {
        if self.cells[head].liberties.are_one_point() != self.in_atari.contains(head) {
            chain(&self.cells, head).for_each(|stone| self.in_atari.toggle(stone));
        }
    }
}

#[inline]
fn chain(cells: &[Cell], head: Point) -> impl Iterator<Item = Point> {
    std::iter::successors(Some(head), move |&stone| {
        Some(cells[stone].next.into()).filter(|&next| next != head)
    })
}
