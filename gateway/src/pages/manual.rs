//! Serves `docs/` at the root, each file under its own path, so that the pages' relative links work.

use axum::Router;
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT, VARY};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use include_dir::{Dir, File, include_dir};

use super::{HTML, address, asset, render};

static DOCS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../docs");
const GUIDE: &str = "guide.md";
/// The address that the guide's examples are written for.
const WRITTEN_ADDRESS: &str = "http://127.0.0.1:8080";
const MARKDOWN: &str = "text/markdown; charset=utf-8";
/// Browsers show this, where some would download Markdown.
const TEXT: &str = "text/plain; charset=utf-8";

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let guide = DOCS.get_file(GUIDE).expect("the manual has a guide");
    let router = Router::new()
        .route("/", get(async |headers: HeaderMap| home(guide, &headers)))
        .route("/llms.txt", get(async |headers: HeaderMap| page(guide, TEXT, &headers)));
    files(&DOCS).into_iter().fold(router, |router, file| {
        let path = format!("/{}", file.path().display());
        router.route(&path, get(async |headers: HeaderMap| any_file(file, &headers)))
    })
}

fn files(folder: &'static Dir) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files)).collect()
}

fn home(guide: &File, headers: &HeaderMap) -> Response {
    let takes_html =
        !headers.contains_key(ACCEPT) || accepts(headers, "text/html") || accepts(headers, "*/*");
    page(guide, if takes_html { HTML } else { MARKDOWN }, headers)
}

fn any_file(file: &'static File, headers: &HeaderMap) -> Response {
    match file.path().extension().and_then(|extension| extension.to_str()) {
        Some("md") => page(file, if accepts(headers, "text/html") { HTML } else { MARKDOWN }, headers),
        Some("png") => asset("image/png", file.contents()),
        Some("svg") => asset("image/svg+xml", file.contents()),
        _ => asset(TEXT, file.contents()),
    }
}

fn accepts(headers: &HeaderMap, media_type: &str) -> bool {
    headers.get(ACCEPT).and_then(|value| value.to_str().ok()).is_some_and(|list| list.contains(media_type))
}

fn page(file: &File, content_type: &'static str, headers: &HeaderMap) -> Response {
    let mut text = String::from_utf8_lossy(file.contents()).into_owned();
    // Only the guide speaks of this server. Other pages also tell how to start one, at the written address.
    if file.path() == GUIDE
        && let Some(address) = address::of_client(headers)
    {
        text = text.replace(WRITTEN_ADDRESS, &address);
    }
    if content_type == HTML {
        text = render::page(&text, file.path().components().count() - 1);
    }
    ([(VARY, "Accept, X-Forwarded-Proto")], asset(content_type, text)).into_response()
}
