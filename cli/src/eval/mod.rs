//! `simulate eval`: runs an evaluation session between bots and local engines.

mod agents;
mod engine;
mod openings;
mod player;
mod process;
mod server;
mod settings;
mod table;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures::future::try_join_all;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use self::player::{Player, Session};
use self::server::Server;
pub use self::settings::Eval;
use crate::{node, startup};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

pub async fn run(mut settings: Eval) -> Result<()> {
    agents::seat(&mut settings.agents, settings.game)?;
    check(&settings)?;
    let interrupted = startup::shutdown_signal()?;
    let create = settings.resume.is_none().then(|| settings.create_session()).transpose()?;
    let cores = std::thread::available_parallelism()?;
    let players =
        if settings.has_engines() { settings.engines.concurrency.unwrap_or(cores).get() } else { 1 };
    let players = try_join_all((0..players.min(settings.matches().max(1))).map(|_| Player::start(&settings)));
    let players = interrupted.run_until_cancelled(players).await.context("interrupted")??;

    let mut scratch = None;
    let (server, location) = match (&settings.url, &settings.data_dir) {
        (Some(url), _) => (Server::connect(url, false).await?, String::new()),
        (_, Some(folder)) => (in_process(folder).await?, String::new()),
        (None, None) => {
            let folder = scratch.insert(tempfile::Builder::new().prefix("simulate-eval-").tempdir()?).path();
            (
                in_process(folder).await?,
                format!(" --data-dir {}", shlex::try_quote(&folder.to_string_lossy())?),
            )
        }
    };
    let session = match create {
        Some(create) => server.run(create).await?["session"].take(),
        None => resumed(&server, &settings).await?,
    };
    let id = session["id"].as_str().context("the session has no id")?;
    let resume = format!("To carry on after a stop, add --resume {id}{location}");
    eprintln!("Watch at {}/view/{id}\n{resume}", server.url);

    let ended = interrupted.run_until_cancelled(play(&server, &session, id, players)).await;
    let text = match ended.context("interrupted").flatten() {
        Ok(text) => text,
        Err(error) => {
            drop(scratch.map(tempfile::TempDir::keep));
            bail!("{error:#}. {resume}");
        }
    };
    let text = if settings.json { text } else { table::render(&serde_json::from_str(&text)?) };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

fn check(settings: &Eval) -> Result<()> {
    let has_store = settings.url.is_some() || settings.data_dir.is_some();
    ensure!(
        settings.resume.is_none() || has_store,
        "--resume needs the --url or --data-dir that holds the session"
    );
    for option in &settings.engines.uci_options {
        let (agent, ..) =
            engine::split_option(option).with_context(|| format!("--uci-option '{option}' has no '='"))?;
        let known = agent.is_none_or(|agent| settings.names().contains(&agent));
        ensure!(known, "--uci-option '{option}' names no agent: they are {}", settings.names().join(", "));
    }
    Ok(())
}

async fn in_process(folder: &Path) -> Result<Server> {
    Server::connect(&node::in_background(folder).await?.to_string(), true).await
}

/// The programs to run come from the command line alone, never from the names that a server sends.
async fn resumed(server: &Server, settings: &Eval) -> Result<Value> {
    let read = json!({"op": "session", "session": settings.resume, "report": false});
    let session = server.run(read).await?["session"].take();
    let (game, agents) = (&session["game"], &session["agents"]);
    let is_same = *game == settings.game.name && *agents == json!(settings.names());
    ensure!(is_same, "that session is {game} between {agents}: give the same --game and --agent");
    Ok(session)
}

/// Returns the finished session as JSON.
async fn play(server: &Server, session: &Value, id: &str, players: Vec<Player<'_>>) -> Result<String> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} matches, {eta} left  {msg}")?;
    let progress = ProgressBar::new(session["matches"].as_u64().unwrap_or(0)).with_style(style);
    let unfinished = session["active"].as_array().cloned().unwrap_or_default().into();
    let session = Session { server, id, unfinished, progress: &progress };
    let played = tokio::select! {
        played = try_join_all(players.into_iter().map(|player| player.play_all(&session))) => played.map(drop),
        failed = show_progress(&session), if !progress.is_hidden() => failed,
    };
    progress.finish_and_clear();
    played?;
    server.session(id).await
}

async fn show_progress(Session { server, id, progress, .. }: &Session<'_>) -> Result<()> {
    loop {
        let session: Value = serde_json::from_str(&server.session(id).await?)?;
        progress.set_position(session["finished"].as_u64().unwrap_or(0));
        progress.set_message(table::standing(&session));
        tokio::time::sleep(PROGRESS_INTERVAL).await;
    }
}
