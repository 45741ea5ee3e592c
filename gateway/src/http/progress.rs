//! Follows how far a connection's current request has come, which hyper does not tell.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, ReadBuf};
use tokio::net::tcp::ReadHalf;
use tokio::time::{Instant, Sleep, sleep_until};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// No request has begun, though the last reply may still be on its way out.
    Idle,
    Headers {
        since: Instant,
    },
    /// A handler has the request, and has not read all of its body.
    Body,
    Received,
}

#[derive(Clone)]
pub struct Progress(Arc<Mutex<Stage>>);

impl Progress {
    pub fn idle() -> Self {
        Self(Arc::new(Mutex::new(Stage::Idle)))
    }

    pub fn stage(&self) -> Stage {
        *self.0.lock()
    }

    pub fn set(&self, stage: Stage) {
        *self.0.lock() = stage;
    }
}

/// Fails when a request's headers take too long. hyper's own timer also counts the idle time before them.
pub struct HeaderDeadline<'a> {
    socket: ReadHalf<'a>,
    progress: Progress,
    timeout: Duration,
    timer: Option<Pin<Box<Sleep>>>,
}

impl<'a> HeaderDeadline<'a> {
    pub fn new(socket: ReadHalf<'a>, progress: Progress, timeout: Duration) -> Self {
        Self { socket, progress, timeout, timer: None }
    }
}

impl AsyncRead for HeaderDeadline<'_> {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        let read = Pin::new(&mut this.socket).poll_read(context, buffer);
        match (&read, this.progress.stage()) {
            (Poll::Ready(_), Stage::Idle) => {
                this.progress.set(Stage::Headers { since: Instant::now() });
                this.timer = None;
            }
            (Poll::Pending, Stage::Headers { since }) => {
                let timer = this.timer.get_or_insert_with(|| Box::pin(sleep_until(since + this.timeout)));
                ready!(timer.as_mut().poll(context));
                return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
            }
            _ => {}
        }
        read
    }
}

/// A request's body, which notes when it has been read to its end.
pub struct WatchedBody {
    body: Incoming,
    progress: Progress,
}

impl WatchedBody {
    pub fn new(body: Incoming, progress: Progress) -> Self {
        progress.set(if body.is_end_stream() { Stage::Received } else { Stage::Body });
        Self { body, progress }
    }
}

impl Body for WatchedBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        if frame.is_none() {
            self.progress.set(Stage::Received);
        }
        Poll::Ready(frame)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
