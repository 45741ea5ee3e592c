//! The rules, tested through the interface that the server uses.

mod bots;
mod chess;
mod connect4;
mod contract;
mod parsers;
mod playthroughs;
mod seeds;
mod support;
