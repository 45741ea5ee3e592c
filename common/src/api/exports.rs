//! Reading games whole: as files, and as positions and estimates for the pages.

use std::ops::Range;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use simulate_games::export::FileFormat;
use simulate_games::json::excerpt;

use super::{ApiError, Fields, ViewName, Whole};

/// About a megabyte of the largest Go board.
pub const MAX_POSITIONS: u64 = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ExportCommand {
    Match { format: Option<FileFormat> },
    Session { format: Option<FileFormat>, offset: u64, limit: Option<u64> },
    Positions { plies: Range<u64>, view: Option<ViewName> },
    Estimates,
}

impl ExportCommand {
    pub fn of_match(fields: &mut Fields) -> Result<Self, ApiError> {
        Ok(Self::Match { format: take_format(fields)? })
    }

    pub fn of_session(fields: &mut Fields) -> Result<Self, ApiError> {
        let (offset, limit) = take_page(fields)?;
        Ok(Self::Session { format: take_format(fields)?, offset, limit })
    }

    pub fn positions(fields: &mut Fields) -> Result<Self, ApiError> {
        let (offset, limit) = take_page(fields)?;
        match limit.unwrap_or(MAX_POSITIONS) {
            limit @ ..=MAX_POSITIONS => Ok(Self::Positions {
                plies: offset..offset.saturating_add(limit),
                view: fields.take("view")?,
            }),
            limit => Err(ApiError::invalid(format!("limit must be 1 to {MAX_POSITIONS}, not {limit}"))),
        }
    }
}

fn take_format(fields: &mut Fields) -> Result<Option<FileFormat>, ApiError> {
    let Some(text) = fields.take_text("format")? else { return Ok(None) };
    let name = text.trim().trim_start_matches('.');
    let format = FileFormat::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
    format.map(Some).ok_or_else(|| {
        let known = "use pgn for chess, sgf for Go, or phh or phhs for poker";
        ApiError::invalid(format!("format: there is no format '{}'; {known}", excerpt(&text)))
    })
}

fn take_page(fields: &mut Fields) -> Result<(u64, Option<u64>), ApiError> {
    let offset = fields.take::<Whole>("offset")?.map_or(0, |offset| offset.0);
    match fields.take::<Whole>("limit")?.map(|limit| limit.0) {
        Some(0) => Err(ApiError::invalid("limit must be at least 1")),
        limit => Ok((offset, limit)),
    }
}

/// A shard's answer to a request for a file.
#[derive(Serialize, Deserialize)]
pub struct Export {
    pub format: FileFormat,
    pub text: Bytes,
    /// Matches that the session scored, and that have since been deleted or have expired.
    pub missing: usize,
}

impl Export {
    pub fn encode(&self) -> Vec<u8> {
        rmp_serde::to_vec_named(self).expect("an export is plain data")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, rmp_serde::decode::Error> {
        rmp_serde::from_slice(bytes)
    }
}
