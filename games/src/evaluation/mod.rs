//! Evaluation sessions: who sits where with which cards or opening, and what the results add up to.

mod curves;
mod openings;
mod report;
mod result;
mod schedule;
mod scores;
mod sprt;
mod statistics;

pub use curves::Curves;
pub use openings::{Draw, Opening, Openings};
pub use report::{Conduct, Report};
pub use result::MatchResult;
pub use schedule::Schedule;
pub use sprt::{Hypotheses, Sprt, Verdict};
pub use statistics::Estimate;
