//! `peek`: the states after some lines, and playouts from them. Nothing here changes a match.

mod playouts;
mod resample;

use simulate_common::api::search::Peek;
use simulate_common::api::{ActionText, ApiError, Budgets, Code, Id};
use simulate_games::json::Json;
use simulate_games::{Action, Play, Returns, Seed, View};

use self::playouts::{Job, Total};
pub use self::resample::{resample, view_of_copy};
use crate::matches::{self, Match};
use crate::txn::{Context, Effort, Txn};

/// Lines and their moves that take about a millisecond in the slowest game.
const LIGHT_WORK: usize = 256;

pub async fn peek(txn: &mut Txn, index: usize, id: Id, request: Peek) -> Result<Vec<u8>, ApiError> {
    let work: usize = request.lines().iter().map(|line| 1 + line.len()).sum();
    let effort = match request.playouts() {
        0 if work <= LIGHT_WORK => Effort::Light,
        0 => Effort::Heavy,
        _ => Effort::Search,
    };
    let left = txn.left;
    let peeked = matches::read(txn, id, effort, move |game, context| {
        let mut search = Search { id, request: &request, context, left, moves: 0 };
        Ok((search.run(game, &context.seed(index)), search.moves))
    });
    let result;
    (result, txn.steps_taken) = peeked.await?;
    result
}

/// A result that is past a budget is left unfinished: the gateway sees that it crossed, and never passes it on.
struct Search<'a> {
    id: Id,
    request: &'a Peek,
    context: &'a Context,
    left: Budgets,
    moves: u64,
}

/// A line that the rules allow. Its position is not kept, since ten thousand might not fit in memory.
struct Line {
    actions: Vec<Action>,
    state: Vec<u8>,
    /// When the line ends the match, which every playout would then only repeat.
    final_returns: Option<Returns>,
}

impl Search<'_> {
    fn run(&mut self, game: &Match, server_seed: &Seed) -> Result<Vec<u8>, ApiError> {
        let view = view_of_copy(game, self.request.view, self.request.resample)?;
        let mut root = game.clone();
        if let Some(request) = self.request.resample {
            resample(&mut root, request, server_seed);
        }
        let (mut lines, mut bytes) = (Vec::new(), 0);
        for (place, texts) in self.request.lines().iter().enumerate() {
            let line = self.follow(&root, view, place, texts)?;
            bytes += line.state.len() as u64;
            lines.push(line);
            if bytes > self.left.peek_bytes || self.moves > self.left.peek_moves {
                return Ok(lines.into_iter().flat_map(|line| line.state).collect());
            }
        }

        let (playouts, moves_left) = (self.request.playouts(), self.left.peek_moves - self.moves);
        let fewest_moves =
            playouts.saturating_mul(lines.iter().filter(|line| line.final_returns.is_none()).count() as u64);
        if fewest_moves > moves_left {
            self.moves = self.moves.saturating_add(fewest_moves);
            return Ok(Vec::new());
        }
        let seed = self.request.seed.map_or(*server_seed, |seed| Seed::from(seed.0));
        let job =
            Job { root: root.play.game(), lines: &lines, playouts, seed, moves_left, context: self.context };
        let totals = job.run();
        self.moves += totals.iter().map(|total| total.moves).sum::<u64>();
        Ok(write(&lines, &totals, playouts, root.play.game().num_players()))
    }

    fn follow(
        &mut self,
        root: &Match,
        view: View,
        place: usize,
        texts: &[ActionText],
    ) -> Result<Line, ApiError> {
        if place > 0 && self.context.out_of_time() {
            let message = format!("the request's time ran out at lines[{place}]: send fewer lines");
            return Err(Code::TimeBudgetExceeded.because(message));
        }
        let mut copy = root.clone();
        for (depth, text) in texts.iter().enumerate() {
            self.moves += 1;
            let action = check(&copy.play, text)
                .map_err(|error| error.code.because(format!("lines[{place}][{depth}]: {error}")))?;
            copy.play.apply(action);
        }
        Ok(Line {
            actions: copy.play.moves_from(root.play.events().len()).collect(),
            state: copy.state(self.id, view, self.context.format).field(),
            final_returns: copy.play.game().outcome().map(|_| copy.play.game().returns()),
        })
    }
}

fn check(play: &Play, text: &ActionText) -> Result<Action, ApiError> {
    match play.game().outcome() {
        Some(outcome) => Err(Code::GameOver.because(format!("the match has finished ({})", outcome.reason))),
        None => Ok(play.game().parse_action(&text.0)?),
    }
}

fn write(lines: &[Line], totals: &[Total], wanted: u64, seats: usize) -> Vec<u8> {
    let (mut out, mut truncated) = (Vec::new(), false);
    out.raw(r#""lines":"#).array(lines.iter().zip(totals), |out, (line, total)| {
        let playouts = if line.final_returns.is_some() { wanted } else { total.playouts };
        truncated |= playouts < wanted;
        out.raw("{").extend_from_slice(&line.state);
        out.raw(r#","mean_returns":"#);
        match &line.final_returns {
            _ if playouts == 0 => out.raw("null"),
            Some(returns) => out.floats(returns.iter().copied()),
            None => out.floats((0..seats).map(|seat| total.mean(seat))),
        };
        out.raw(r#","playouts":"#).int(playouts).raw(r#","moves":"#).int(total.moves).raw("}");
    });
    out.raw(r#","truncated":"#).bool(truncated);
    out
}
