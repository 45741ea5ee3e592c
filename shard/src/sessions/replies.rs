//! Writes a session, its report and its results.

use simulate_common::api::sessions::{Stop, StopType};
use simulate_common::api::{Format, Id, write_time};
use simulate_games::evaluation::{Hypotheses, MatchResult, Openings, Report};
use simulate_games::json::Json;

use super::Session;

impl Session {
    /// The fields of a result: the session's own at its endpoints, and `session` in a batch.
    pub(super) fn reply(&self, id: Id, with_report: bool, format: Format) -> Vec<u8> {
        let mut report = Vec::new();
        if with_report {
            let figures = Report::new(&self.schedule, &self.results, &self.conduct, self.sprt.as_ref());
            serde_json::to_writer(report.raw(r#","report":"#), &figures).expect("a report is plain data");
        }
        let mut fields = Vec::new();
        self.write_progress(id, &mut fields);
        fields.raw(r#","active":"#).array(self.active_ids(), |out, id| id.write(out)).extend(&report);
        if format.single { fields } else { [br#""session":{"#, &fields[..], b"}", &report].concat() }
    }

    /// The session's fields but for `active` and `report`, without braces.
    pub(super) fn write_progress(&self, id: Id, out: &mut Vec<u8>) {
        let schedule = &self.schedule;
        id.write(out.raw(r#""id":"#));
        write_names(&schedule.agents, out.raw(r#","game":"#).word(&schedule.setup.game));
        out.raw(r#","config":"#).raw(&schedule.setup.config).raw(r#","duplicate":"#).bool(schedule.duplicate);
        out.raw(r#","opening_plies":"#);
        match &schedule.openings {
            Openings::None => out.int(0),
            Openings::Random { plies, .. } => out.int(*plies),
            Openings::Listed(list) => out.int(0).raw(r#","openings":"#).int(list.len()),
        };
        out.raw(r#","seed":"#).int_or_null(self.seed);
        self.penalties.write_fields(out);
        if let Some(Hypotheses { elo0, elo1, alpha, beta }) = self.sprt.as_ref().map(|sprt| sprt.hypotheses) {
            let stop = Stop { r#type: StopType::Sprt, elo0, elo1, alpha: Some(alpha), beta: Some(beta) };
            serde_json::to_writer(out.raw(r#","stop":"#), &stop).expect("a rule is plain data");
        }
        let is_over = self.active.is_empty() && self.unstarted() == 0;
        out.raw(r#","status":"#).word(if is_over { "finished" } else { "active" });
        out.raw(r#","matches":"#).int(schedule.matches).raw(r#","started":"#).int(self.ids.len());
        out.raw(r#","finished":"#).int(self.finished_count());
        write_time(self.created_at, out.raw(r#","created_at":"#));
        write_time(self.updated_at, out.raw(r#","updated_at":"#));
    }

    pub(super) fn results_page(&self, id: Id, offset: u64, limit: u64) -> Vec<u8> {
        let mut out = Vec::new();
        id.write(out.raw(r#""session":"#));
        out.raw(r#","total":"#).int(self.finished_count());
        out.raw(r#","offset":"#).int(offset).raw(r#","limit":"#).int(limit);
        let page = self.finished().skip(offset as usize).take(limit as usize);
        out.raw(r#","results":"#)
            .array(page, |out, (index, id, result)| self.write_result(index, id, result, out));
        out
    }

    fn write_result(&self, index: usize, id: Id, result: &MatchResult, out: &mut Vec<u8>) {
        let schedule = &self.schedule;
        id.write(out.raw(r#"{"index":"#).int(index).raw(r#","id":"#));
        out.raw(r#","deal":"#).int(schedule.deal(index)).raw(r#","rotation":"#).int(schedule.rotation(index));
        write_names(schedule.seating(index), out);
        out.raw(r#","returns":"#).floats(result.returns.iter().map(|won| *won as f64));
        out.raw(r#","winner":"#).int_or_null(result.winner);
        out.raw(r#","reason":"#)
            .word(result.reason(schedule.game_type()))
            .raw(r#","plies":"#)
            .int(result.plies);
        if !result.forfeits.is_empty() {
            out.raw(r#","forfeits":"#).array(&result.forfeits, |out, (seat, why)| {
                out.raw(r#"{"player":"#).int(*seat).raw(r#","reason":"#).word(why.reason()).raw("}");
            });
        }
        if let Some(margin) = result.margin {
            out.raw(r#","margin":"#).float(margin);
        }
        if let Some(expected) = &result.all_in_returns {
            out.raw(r#","all_in_returns":"#).floats(expected.iter().copied());
        }
        out.raw("}");
    }
}

fn write_names<'a>(agents: impl IntoIterator<Item = &'a String>, out: &mut Vec<u8>) {
    out.raw(r#","agents":"#).array(agents, |out, agent| {
        out.string(agent);
    });
}
