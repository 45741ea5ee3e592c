//! The operations of local mode. Its environments and suites live in this process, and end with it.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufWriter;
use std::time::SystemTime;

use simulate_common::api::research::{
    Advance, Create, Environment, Publication, Publish, Reset, Step, Suites, decode_record, read_batch,
    read_ids, schemas, take_id, write_match_io,
};
use simulate_common::api::{ApiError, Fields, Id, Kind};
use simulate_games::fighter::Record;
use simulate_games::json::{Json, excerpt};
use simulate_gateway::research::export::{self, ExportFormat};

const OPS: &str = "create, reset, step, batch, replay, close, schema, suites, publish, io, export";

#[derive(Default)]
pub struct Local {
    environments: HashMap<Id, Environment>,
    suites: Suites,
    /// The records of published matches.
    copies: HashMap<Id, Record>,
}

impl Local {
    /// Writes the fields of the reply. After an error, what was written means nothing and nothing has changed.
    pub fn answer(&mut self, request: &[u8], out: &mut Vec<u8>) -> Result<(), ApiError> {
        let mut fields = Fields::from_body(request)?;
        let op = fields
            .take_text("op")?
            .ok_or_else(|| ApiError::invalid(format!("op: missing: give one of {OPS}")))?;
        match op.trim().to_ascii_lowercase().as_str() {
            "create" => {
                let (settings, id) = (Create::read(fields)?, Id::anywhere(Kind::Environment));
                id.write(out.raw(r#""id":"#));
                self.environments.insert(id, Environment::new(settings, out.raw(",")));
            }
            "reset" => self.advance(take_id(&mut fields)?, &Advance::Reset(Reset::read(fields)?), out)?,
            "step" => self.advance(take_id(&mut fields)?, &Advance::Step(Step::read(fields)?), out)?,
            "batch" => self.batch(fields, out)?,
            "replay" => self.environment(only_id(fields)?)?.write_replay(out)?,
            "close" => {
                let id = only_id(fields)?;
                self.environments.remove(&id).ok_or_else(|| not_found(id))?;
                out.raw(r#""ok":true"#);
            }
            "schema" => {
                fields.finish("op")?;
                let protocol = schemas::protocol().to_string();
                out.raw(&protocol[1..protocol.len() - 1]);
            }
            "suites" => fields.finish("op").map(|()| self.suites.write_list(out))?,
            "publish" => self.publish(Publish::read(fields)?, out)?,
            "io" => {
                let id = only_id(fields)?;
                write_match_io(id, &self.accessible(id)?, out);
            }
            "export" => self.export(fields, out)?,
            _ => return Err(ApiError::invalid(format!("op: '{}' is not one of {OPS}", excerpt(&op)))),
        }
        Ok(())
    }

    fn environment(&mut self, id: Id) -> Result<&mut Environment, ApiError> {
        self.environments.get_mut(&id).ok_or_else(|| not_found(id))
    }

    fn advance(&mut self, id: Id, advance: &Advance, out: &mut Vec<u8>) -> Result<(), ApiError> {
        let environment = self.environment(id)?;
        environment.apply(environment.check(advance)?, out);
        Ok(())
    }

    /// Its environments differ, so checking them all first makes it all or nothing.
    fn batch(&mut self, fields: Fields, out: &mut Vec<u8>) -> Result<(), ApiError> {
        let mut changes = Vec::new();
        for (index, (id, advance)) in read_batch(fields, usize::MAX)?.into_iter().enumerate() {
            let change = self.environment(id).and_then(|environment| environment.check(&advance));
            changes.push((id, change.map_err(|error| error.within(format_args!("steps[{index}]")))?));
        }
        out.raw(r#""results":"#).array(changes, |out, (id, change)| {
            id.write(out.raw(r#"{"id":"#));
            self.environment(id).expect("it was checked above").apply(change, out.raw(","));
            out.raw("}");
        });
        Ok(())
    }

    fn publish(&mut self, Publish { name, ids }: Publish, out: &mut Vec<u8>) -> Result<(), ApiError> {
        let matches = ids.into_iter().map(|id| Ok((id, self.environment(id)?.record()?)));
        let publication = Publication::new(name, matches.collect::<Result<_, ApiError>>()?)?;
        let now_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let copies = self.suites.add(publication, now_ms, out)?;
        for (id, record) in copies.keep {
            self.copies.insert(id, decode_record(&record)?);
        }
        self.copies.retain(|id, _| !copies.forget.contains(id));
        Ok(())
    }

    fn accessible(&self, id: Id) -> Result<Record, ApiError> {
        match self.environments.get(&id) {
            Some(environment) => environment.record().map_err(|error| error.within(id)),
            None => {
                self.suites.copy_of(id).map(|copy| self.copies[&copy].clone()).ok_or_else(|| not_found(id))
            }
        }
    }

    /// A line cannot hold a file, so the rows go to `path`, or else into the reply as a list.
    fn export(&self, mut fields: Fields, out: &mut Vec<u8>) -> Result<(), ApiError> {
        let ids = fields.take::<Vec<String>>("ids")?.unwrap_or_default();
        let format = ExportFormat::read(fields.take_text("format")?.as_deref())?;
        let path = fields.take_text("path")?;
        fields.finish("ids, format, path")?;
        let ids = read_ids(ids.iter().map(String::as_str), usize::MAX)?;
        let matches = ids.into_iter().map(|id| Ok((id, self.accessible(id)?)));
        let matches = matches.collect::<Result<Vec<_>, ApiError>>()?;
        match path {
            Some(path) => {
                let written =
                    File::create(&*path).and_then(|file| format.write(&matches, BufWriter::new(file)));
                written.map_err(|error| {
                    ApiError::invalid(format!("path: cannot write '{}': {error}", excerpt(&path)))
                })?;
                let count: usize = matches.iter().map(|(_, record)| record.decision_count()).sum();
                out.raw(r#""path":"#).string(&path).raw(r#","count":"#).int(count);
            }
            None if format == ExportFormat::Parquet => {
                return Err(ApiError::invalid("path: missing: give the file to write the Parquet to"));
            }
            None => {
                out.raw(r#""rows":"#)
                    .array(export::rows(&matches), |out, (id, row)| export::write_row(out, id, &row));
            }
        }
        Ok(())
    }
}

fn only_id(mut fields: Fields) -> Result<Id, ApiError> {
    let id = take_id(&mut fields)?;
    fields.finish("id").map(|()| id)
}

fn not_found(id: Id) -> ApiError {
    ApiError::not_found(Kind::Environment, &id.to_string())
}
