//! The one way to a stored match. It enforces a deadline that has passed, and tells the match's session what
//! happened, in the same commit.

use simulate_common::api::{ApiError, Id};
use simulate_games::evaluation::MatchResult;
use simulate_games::{Event, Seat};

use super::Match;
use super::bots::BotActions;
use crate::entity::Journal;
use crate::sessions::{self, News};
use crate::txn::{Context, Effort, Txn};

pub struct Visit<'a> {
    pub game: &'a mut Match,
    pub journal: &'a mut Journal<Match>,
    pub context: &'a Context,
    /// Actions that reached the rules, even when one of them was refused.
    pub steps: u64,
    /// The seat whose time was found to have run out.
    pub timed_out: Option<Seat>,
    /// The seat whose action was illegal.
    pub refused: Option<Seat>,
    pub moved_at_random: bool,
}

impl Visit<'_> {
    /// Plays an event and the bots' replies to it.
    pub fn play_on(&mut self, event: Event) -> BotActions {
        let (first_event, mut replies) = (self.game.play.events().len(), BotActions::new());
        self.game.play.record(event);
        self.game.play_bots(&mut replies);
        self.played(first_event);
        replies
    }

    pub fn played(&mut self, first_event: usize) {
        self.game.played(first_event, self.journal, self.context.now_ms);
    }

    fn news(&self, index: usize) -> Box<News> {
        Box::new(News {
            index,
            refused: self.refused,
            moved_at_random: self.moved_at_random,
            deadline: self.game.deadline(),
            result: MatchResult::of(&self.game.play),
        })
    }
}

/// Looks at a match, which counts as activity for it and for a session that waits for it.
pub async fn read<R: Send + 'static>(
    txn: &mut Txn,
    id: Id,
    effort: Effort,
    job: impl FnOnce(&Match, &Context) -> Result<R, ApiError> + Send + 'static,
) -> Result<R, ApiError> {
    visit(txn, id, effort, 0, move |visit| job(visit.game, visit.context)).await
}

/// `actions` is the number of moves that `job` may have bots reply to.
pub async fn visit<R: Send + 'static>(
    txn: &mut Txn,
    id: Id,
    mut effort: Effort,
    actions: usize,
    mut job: impl FnOnce(&mut Visit) -> Result<R, ApiError> + Send + 'static,
) -> Result<R, ApiError> {
    loop {
        let called = txn.call(id, effort, move |game: &mut Match, journal, context| {
            game.play.prefetch();
            // Only the match knows whether it has bots, so it may hand the job back.
            if effort == Effort::Light && game.bots_may_take_long(actions) {
                return Ok(Err(job));
            }
            let awaited = game.awaited_by().map(|member| (member.session, member.index));
            let mut visit = Visit {
                game,
                journal,
                context,
                steps: 0,
                timed_out: None,
                refused: None,
                moved_at_random: false,
            };
            visit.enforce_deadline();
            let result = job(&mut visit);
            Ok(Ok((result, visit.steps, awaited.map(|(session, index)| (session, visit.news(index))))))
        });
        match called.await? {
            Err(too_long) => (job, effort) = (too_long, Effort::Heavy),
            Ok((result, steps, news)) => {
                txn.steps_taken += steps;
                if let Some((session, news)) = news {
                    Box::pin(sessions::tell(txn, session, *news)).await;
                }
                return result;
            }
        }
    }
}
