//! HTTP routes, and the planning and committing of batches.

pub mod http;
pub mod pages;
