//! Writes a batch's reply around the shards' results, which are spliced in unread.

use std::borrow::Cow;
use std::time::Duration;

use simulate_common::api::Code;
use simulate_games::json::Json;

use super::plan::{Heading, unknown_label};
use super::undone::censor;
use crate::cluster::Ran;

const HEADING_BYTES: usize = 96;

pub fn render(headings: &[Heading], ran: Ran, elapsed: Duration) -> Vec<u8> {
    let Ran { mut results, steps, rolled_back } = ran;
    // Labels were resolved before anything ran. One whose maker then failed was never bound.
    for (index, heading) in headings.iter().enumerate() {
        if let Some((label, bound_by)) = &heading.uses
            && results[*bound_by].is_err()
            && results[index]
                .as_ref()
                .is_err_and(|error| !matches!(error.code, Code::InvalidRequest | Code::Skipped))
        {
            results[index] = Err(unknown_label(label));
        }
    }
    if rolled_back {
        censor(headings, &mut results);
    }

    let bodies: usize = results.iter().flatten().map(|body| body.len()).sum();
    let mut out = Vec::with_capacity(bodies + (results.len() + 2) * HEADING_BYTES);
    out.raw(r#"{"results":"#).array(
        headings.iter().zip(&results).enumerate(),
        |out, (index, (heading, result))| {
            out.raw(r#"{"index":"#).int(index).raw(r#","op":"#);
            match &heading.op {
                Some(Cow::Borrowed(known)) => out.word(known),
                Some(op) => out.string(op),
                None => out.raw("null"),
            };
            if let Some(label) = &heading.label {
                out.raw(r#","label":"#).string(label);
            }
            out.raw(r#","ok":"#).bool(result.is_ok());
            let id = match result {
                Ok(_) => heading.makes.or(heading.id),
                Err(error) => heading.id.filter(|_| error.code != Code::UnknownLabel),
            };
            if let Some(id) = id {
                id.write(out.raw(r#","id":"#));
            } else if let Some(text) = &heading.unknown_id {
                out.raw(r#","id":"#).string(text);
            }
            match result {
                Ok(fields) if rolled_back && fields.is_empty() => _ = out.raw(r#","rolled_back":true"#),
                Ok(fields) => out
                    .raw(if rolled_back { r#","rolled_back":true,"# } else { "," })
                    .extend_from_slice(fields),
                Err(error) => {
                    serde_json::to_writer(out.raw(r#","error":"#), error).expect("an error is plain data")
                }
            }
            out.raw("}");
        },
    );

    let succeeded = results.iter().flatten().count();
    out.raw(r#","summary":{"operations":"#).int(results.len()).raw(r#","succeeded":"#).int(succeeded);
    out.raw(r#","failed":"#).int(results.len() - succeeded).raw(r#","committed":"#).bool(!rolled_back);
    out.raw(r#","steps":"#)
        .int(steps)
        .raw(r#","elapsed_ms":"#)
        .float(elapsed.as_micros() as f64 / 1000.0)
        .raw("}}");
    out
}
