//! The arena's pages, and its starter.

use std::sync::LazyLock;

use axum::Router;
use axum::routing::get;
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::{CSS, HTML, JAVASCRIPT, asset};

const FILES: [(&str, &str, &str); 10] = [
    ("/poker", HTML, include_str!("watch.html")),
    ("/assets/poker/watch.css", CSS, include_str!("watch.css")),
    ("/assets/poker/watch.js", JAVASCRIPT, include_str!("watch.js")),
    ("/assets/poker/feed.js", JAVASCRIPT, include_str!("feed.js")),
    ("/assets/poker/frames.js", JAVASCRIPT, include_str!("frames.js")),
    ("/assets/poker/table.js", JAVASCRIPT, include_str!("table.js")),
    ("/assets/poker/sound.js", JAVASCRIPT, include_str!("sound.js")),
    ("/assets/poker/demo.js", JAVASCRIPT, include_str!("demo.js")),
    ("/enter", HTML, include_str!("enter.html")),
    ("/assets/poker/enter.js", JAVASCRIPT, include_str!("enter.js")),
];

const STARTER_FILES: [(&str, &[u8]); 3] = [
    ("agent.mjs", include_bytes!("../../../../clients/poker-starter/agent.mjs")),
    ("README.md", include_bytes!("../../../../clients/poker-starter/README.md")),
    ("LICENSE", include_bytes!("../../../../clients/poker-starter/LICENSE")),
];

static STARTER: LazyLock<Bytes> = LazyLock::new(|| pack().expect("writing to memory cannot fail").into());

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let starter = get(async || asset("application/gzip", STARTER.clone()));
    let routes = Router::new().route("/downloads/poker-starter.tar.gz", starter);
    FILES
        .into_iter()
        .fold(routes, |routes, (path, kind, body)| routes.route(path, get(async move || asset(kind, body))))
}

fn pack() -> std::io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for (name, bytes) in STARTER_FILES {
        let mut header = tar::Header::new_ustar();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        // Fixed, so that every gateway serves the same bytes. GNU tar warns of 0.
        header.set_mtime(1_700_000_000);
        archive.append_data(&mut header, format!("poker-starter/{name}"), bytes)?;
    }
    archive.into_inner()?.finish()
}
