//! The HTTP server, with toy handlers, over real sockets.

mod admission;
mod deadlines;
mod draining;
mod routing;
mod toy;
