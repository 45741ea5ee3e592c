//! The rules of every game. Nothing here does I/O, reads a clock or awaits: randomness comes in as a seed.

pub mod arena;
pub mod bots;
pub mod chess;
pub mod config;
pub mod connect4;
pub mod evaluation;
pub mod export;
pub mod fighter;
mod game;
pub mod go;
pub mod json;
mod play;
mod playouts;
pub mod poker;
pub mod prefetch;
mod rng;
pub mod tensors;
pub mod vector;

pub use game::{Action, Forfeit, Game, GameType, IllegalAction, MAX_SEATS, Outcome, Returns, Seat, View};
pub use play::{Event, Play, RestoreError, Setup};
pub use playouts::{Playouts, Tally};
pub use rng::{Rng, Seed};

/// Every game, in the order that `/v1/games` lists them.
pub static GAMES: &[&GameType] = &[&chess::CHESS, &go::GO, &poker::POKER, &connect4::CONNECT4];

/// Finds a game by its name, ignoring case and surrounding spaces.
pub fn find(name: &str) -> Option<&'static GameType> {
    GAMES.iter().copied().find(|game| game.name.eq_ignore_ascii_case(name.trim()))
}
