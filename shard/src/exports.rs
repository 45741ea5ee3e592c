//! Gives games whole: as files, and as positions and estimates for the pages.

use std::ops::Range;

use simulate_common::api::exports::{Export, ExportCommand};
use simulate_common::api::{ApiError, Code, Id, ViewName, date_of};
use simulate_games::evaluation::Curves;
use simulate_games::export::{FileFormat, Heading, write_positions};
use simulate_games::json::Json;

use crate::matches::{self, Match};
use crate::sessions;
use crate::txn::{Effort, Txn};

/// Sleeping matches read from the store at once, so that an export that is refused has not read them all.
const PREFETCH: usize = 500;

#[derive(Clone, Debug, clap::Args)]
pub struct ExportSettings {
    /// Matches in one export of a session
    #[arg(long, env = "SIMULATE_MAX_EXPORT_MATCHES", default_value_t = 10_000)]
    pub max_export_matches: usize,

    /// Bytes after which an export of a session takes no more matches, and a list of positions no more positions
    #[arg(long, env = "SIMULATE_MAX_EXPORT_BYTES", default_value_t = 32 << 20)]
    pub max_export_bytes: usize,
}

pub async fn execute(txn: &mut Txn, id: Id, command: ExportCommand) -> Result<Vec<u8>, ApiError> {
    match command {
        ExportCommand::Match { format } => export_match(txn, id, format).await,
        ExportCommand::Session { format, offset, limit } => {
            export_session(txn, id, format, offset, limit).await
        }
        ExportCommand::Positions { plies, view } => positions(txn, id, plies, view).await,
        ExportCommand::Estimates => {
            sessions::read(txn, id, |session, _| {
                let curves = Curves::new(&session.schedule, &session.results);
                Ok(serde_json::to_vec(&curves).expect("estimates are plain data"))
            })
            .await
        }
    }
}

fn write(game: &Match, format: FileFormat) -> Result<String, ApiError> {
    game.check_open("exported")?;
    let (about, mut text) = (&game.about, String::new());
    let round = about.membership.as_ref().map(|membership| membership.index + 1);
    let heading = Heading { agents: about.agents.as_deref(), date: date_of(about.created_at), round };
    format.write(&game.play, heading, &mut text);
    Ok(text)
}

async fn export_match(txn: &mut Txn, id: Id, asked: Option<FileFormat>) -> Result<Vec<u8>, ApiError> {
    matches::read(txn, id, Effort::Heavy, move |game, _| {
        let format = FileFormat::for_one(&game.play, asked).map_err(ApiError::invalid)?;
        let text = write(game, format)?;
        if text.is_empty() {
            return Err(ApiError::invalid("only finished hands are exported, and this match has none yet"));
        }
        Ok(Export { format, text: text.into(), missing: 0 }.encode())
    })
    .await
}

/// All that was asked for, or a refusal: a file that is cut short looks like a whole one.
async fn export_session(
    txn: &mut Txn,
    id: Id,
    asked: Option<FileFormat>,
    offset: u64,
    limit: Option<u64>,
) -> Result<Vec<u8>, ApiError> {
    let ExportSettings { max_export_matches, max_export_bytes } = txn.context.shard.settings.exports;
    let listed = sessions::read(txn, id, move |session, _| {
        let format = FileFormat::for_many(session.schedule.game_type(), asked).map_err(ApiError::invalid)?;
        let page =
            session.finished().skip(offset as usize).take(limit.map_or(usize::MAX, |limit| limit as usize));
        Ok((format, page.map(|(_, id, _)| id).collect::<Vec<_>>()))
    });
    let (format, ids) = listed.await?;
    if ids.len() > max_export_matches {
        return Err(too_large(ids.len(), max_export_matches, offset));
    }
    let (mut text, mut missing) = (String::new(), 0);
    for (done, &finished) in ids.iter().enumerate() {
        if done > 0 && (text.len() >= max_export_bytes || txn.context.out_of_time()) {
            return Err(too_large(ids.len(), done, offset));
        }
        if done % PREFETCH == 0 {
            txn.prefetch(ids[done..].iter().copied().take(PREFETCH)).await?;
        }
        match matches::read(txn, finished, Effort::Heavy, move |game, _| write(game, format)).await {
            Ok(game) => text.push_str(&game),
            Err(error) if error.code == Code::NotFound => missing += 1,
            Err(error) => return Err(error),
        }
    }
    Ok(Export { format, text: text.into(), missing }.encode())
}

fn too_large(asked: usize, fits: usize, offset: u64) -> ApiError {
    Code::BatchTooLarge.because(format!(
        "{asked} matches are too many for one export: ask for pages, beginning with offset={offset}&limit={fits}, \
         and join the files"
    ))
}

async fn positions(
    txn: &mut Txn,
    id: Id,
    plies: Range<u64>,
    view: Option<ViewName>,
) -> Result<Vec<u8>, ApiError> {
    matches::read(txn, id, Effort::Heavy, move |game, context| {
        let view = game.view(view)?;
        // Even the view 'current' would show the cards of every seat that has acted.
        game.check_open("replayed")?;
        let mut out = Vec::new();
        id.write(out.raw(r#"{"id":"#));
        out.raw(r#","total":"#).int(game.play.ply() + 1).raw(r#","offset":"#).int(plies.start);
        let max_bytes = context.shard.settings.exports.max_export_bytes;
        write_positions(&game.play, plies, view, max_bytes, out.raw(r#","positions":"#));
        out.raw("}");
        Ok(out)
    })
    .await
}
