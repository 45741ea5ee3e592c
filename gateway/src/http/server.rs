//! Accepts connections until shutdown, then drains them.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::HttpSettings;
use super::admission::Admission;
use super::connection::{Connection, Service};

/// Connections past the limit that are being told so, or are health checks. Yet more wait in the backlog.
const MAX_SURPLUS_CONNECTIONS: usize = 256;
/// Failures such as running out of file descriptors last until some connection closes.
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);
/// Linux's default ceiling on a backlog. It ends the last round of accepting even if clients keep coming.
const MAX_BACKLOG: usize = 4096;

/// Serves `router` until `shutdown`, and returns once every connection has ended or `--drain-timeout` is up.
///
/// A handler's panic is answered with a JSON 500.
pub async fn serve(
    listener: TcpListener,
    router: Router,
    settings: HttpSettings,
    shutdown: CancellationToken,
) {
    let (max_connections, drain_timeout) = (settings.max_connections as usize, settings.drain_timeout);
    let admission = Arc::new(Admission::new(&settings));
    // `with_state` builds the routes now, which axum would otherwise do for each request.
    let service = Service { router: router.with_state(()), settings, admission, shutdown: shutdown.clone() };
    let mut open = Connections {
        service: Arc::new(service),
        places: Arc::new(Semaphore::new(max_connections)),
        tasks: JoinSet::new(),
    };
    loop {
        tokio::select! {
            biased;
            () = shutdown.cancelled() => break,
            Some(_) = open.tasks.join_next() => {}
            socket = accept(&listener), if open.tasks.len() < max_connections + MAX_SURPLUS_CONNECTIONS => {
                open.start(socket);
            }
        }
    }
    for socket in take_backlog(listener) {
        open.start(socket);
    }
    if timeout(drain_timeout, async { while open.tasks.join_next().await.is_some() {} }).await.is_err() {
        tracing::warn!(connections = open.tasks.len(), "closing connections that outlasted --drain-timeout");
    }
}

struct Connections {
    service: Arc<Service>,
    places: Arc<Semaphore>,
    tasks: JoinSet<()>,
}

impl Connections {
    fn start(&mut self, socket: TcpStream) {
        let place = self.places.clone().try_acquire_owned().ok();
        let connection = Connection::new(self.service.clone(), place.is_none());
        self.tasks.spawn(async move {
            connection.run(socket).await;
            drop(place);
        });
    }
}

async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => return socket,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

/// Closes the listener. Clients in its backlog believe that they are connected, and would be reset with it.
fn take_backlog(listener: TcpListener) -> Vec<TcpStream> {
    // The standard listener asks the kernel, where tokio's would go by the last readiness that it saw.
    let Ok(listener) = listener.into_std() else { return Vec::new() };
    listener
        .incoming()
        .take(MAX_BACKLOG)
        .take_while(|accepted| !accepted.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock))
        .flatten()
        .flat_map(|socket| socket.set_nonblocking(true).and_then(|()| TcpStream::from_std(socket)))
        .collect()
}
