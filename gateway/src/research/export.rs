//! Recorded matches as a file, with a row for each agent and turn. Memory does not grow with their number.

use std::io::{self, Write};

use simulate_common::api::{ApiError, Id};
use simulate_games::fighter::{Record, Row};
use simulate_games::json::{Json, excerpt};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExportFormat {
    JsonLines,
    Parquet,
}

impl ExportFormat {
    pub fn read(name: Option<&str>) -> Result<Self, ApiError> {
        match name.unwrap_or_default().trim().to_ascii_lowercase().as_str() {
            "" | "jsonl" => Ok(Self::JsonLines),
            "parquet" => Ok(Self::Parquet),
            other => Err(ApiError::invalid(format!("format: '{}' is not jsonl or parquet", excerpt(other)))),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::JsonLines => "jsonl",
            Self::Parquet => "parquet",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::JsonLines => "application/x-ndjson",
            Self::Parquet => "application/vnd.apache.parquet",
        }
    }

    pub fn write(self, matches: &[(Id, Record)], mut file: impl Write + Send) -> io::Result<()> {
        match self {
            Self::Parquet => super::parquet::write(rows(matches), &mut file)?,
            Self::JsonLines => {
                let mut line = Vec::new();
                for (id, row) in rows(matches) {
                    line.clear();
                    write_row(&mut line, id, &row);
                    file.write_all(line.raw("\n"))?;
                }
            }
        }
        file.flush()
    }
}

pub fn rows(matches: &[(Id, Record)]) -> impl Iterator<Item = (Id, Row)> {
    matches.iter().flat_map(|(id, record)| record.rows().map(|row| (*id, row)))
}

pub fn write_row(out: &mut Vec<u8>, id: Id, row: &Row) {
    id.write(out.raw(r#"{"matchId":"#));
    row.write_fields(out.raw(","));
    out.raw("}");
}
