//! `next`, in three steps: play the matches up to a client's turn, store as many as there is room for, and only
//! then count those as started.

use simulate_common::api::sessions::Next;
use simulate_common::api::{ApiError, Id, Kind};
use simulate_games::evaluation::MatchResult;
use simulate_games::json::Json;

use super::entity::SessionChange;
use super::{Session, enforce_deadlines};
use crate::entity::Journal;
use crate::matches::{About, Match, Membership, check_view, count_bots};
use crate::txn::{Context, Effort, Txn};

struct Start {
    id: Id,
    deadline: Option<u64>,
    /// When bots have played it to its end.
    result: Option<MatchResult>,
    /// The fields of its state.
    state: Vec<u8>,
}

pub async fn next(txn: &mut Txn, id: Id, request: Next) -> Result<Vec<u8>, ApiError> {
    let most = txn.context.shard.settings.max_next_count;
    let count = request.count.map_or(Ok(1), |count| count.within("count", most))? as usize;
    enforce_deadlines(txn, id).await?;
    let prepared = txn.call(id, Effort::Heavy, move |session: &mut Session, journal, context| {
        session.prepare(id, count, &request, journal, context)
    });
    let mut started = Vec::new();
    for (game, start) in prepared.await? {
        match txn.create(start.id, game) {
            Ok(()) => started.push(start),
            Err(full) if started.is_empty() => return Err(full),
            Err(_) => break,
        }
    }
    txn.call(id, Effort::Heavy, move |session: &mut Session, journal, context| {
        let mut out =
            Vec::with_capacity(started.iter().map(|start| start.state.len() + 3).sum::<usize>() + 512);
        out.raw(r#""matches":"#).array(started, |out, Start { id, deadline, result, state }| {
            let index = session.ids.len();
            session.update(context.now_ms, journal);
            session.change(SessionChange::Started { id, deadline }, journal);
            if let Some(result) = result {
                session.change(SessionChange::Finished { index, result }, journal);
            }
            out.raw("{").extend(state);
            out.raw("}");
        });
        session.write_progress(id, out.raw(r#","session":{"#));
        out.raw("}");
        Ok(out)
    })
    .await
}

impl Session {
    /// Changes nothing but the openings that have been drawn, which may run ahead of the matches.
    fn prepare(
        &mut self,
        session: Id,
        count: usize,
        request: &Next,
        journal: &mut Journal<Self>,
        context: &Context,
    ) -> Result<Vec<(Match, Start)>, ApiError> {
        let seats = self.schedule.agents.len();
        let has_clients = count_bots(Some(&self.schedule.agents)) < seats;
        let view =
            check_view(request.view, seats, has_clients && self.schedule.game_type().hidden_information)?;
        let mut prepared = Vec::new();
        for index in (self.ids.len()..).take(count.min(self.unstarted())) {
            if !prepared.is_empty() && context.out_of_time() {
                break;
            }
            if let Some(draw) = self.schedule.missing_opening(index) {
                self.change(SessionChange::Drew(draw), journal);
            }
            let mut about = About::new(
                Some(self.schedule.seating(index).cloned().collect()),
                self.penalties,
                context.now_ms,
            );
            about.membership = Some(Box::new(Membership { session, index }));
            about.bot_seed = Some(Box::new(self.schedule.bot_seed(index)));
            let mut game = Match { play: self.schedule.start(index), about };
            game.play_bots(&mut Vec::new());
            journal.count_steps(game.play.game_type().name, game.play.ply());
            let (id, mut state) = (session.dependant(Kind::Match), Vec::with_capacity(1024));
            game.state(id, view, context.format).write_fields(&mut state);
            let start = Start { id, deadline: game.deadline(), result: MatchResult::of(&game.play), state };
            prepared.push((game, start));
        }
        Ok(prepared)
    }
}
