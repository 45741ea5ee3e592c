//! The operations on a session. Each type holds the fields of its operation other than `op`, `session` and `label`.

use serde::{Deserialize, Serialize};
use simulate_games::config::Config;
use simulate_games::json::excerpt;
use utoipa::ToSchema;

use super::matches::{OnIllegal, check_agents, check_penalties, find_game};
use super::{ActionText, ApiError, ViewName, Whole};

const MAX_OPENING_PLIES: u64 = 100;
/// A score of 99.7%. Far beyond it the two hypotheses cannot be told from certainty.
const MAX_ELO: f64 = 1000.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SessionCommand {
    Create(Box<CreateSession>),
    Next(Next),
    Get(GetSession),
    Results(Results),
    Delete(DeleteSession),
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateSession {
    /// One of the names in `/v1/games`.
    #[schema(example = "poker")]
    pub game: String,
    /// A different name for each seat. The server plays those in `/v1/bots`.
    pub agents: Vec<String>,
    /// How many to schedule, by default up to 100,000. With `duplicate`, a multiple of the seats.
    pub matches: Whole,
    /// The game's options. A poker match is always one hand, without `deal`, `stacks` or `button`.
    #[schema(value_type = Option<Object>)]
    pub config: Option<Config>,
    /// Plays each deal or opening once in every rotation of the seats.
    #[schema(default = true)]
    pub duplicate: Option<bool>,
    /// Board games: 0 to 100 random moves before the agents take over.
    pub opening_plies: Option<Whole>,
    /// Board games, in place of `opening_plies`: the positions to start from, taken in turn.
    pub openings: Option<Vec<OpeningText>>,
    /// Decides the cards, the openings and the bots' choices.
    pub seed: Option<Whole>,
    pub on_illegal: Option<OnIllegal>,
    /// A seat that takes longer over a move forfeits.
    pub move_timeout_ms: Option<Whole>,
    pub stop: Option<Stop>,
}

/// A FEN, a string of moves such as `1. e4 e5`, or a list of moves.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "an opening is a FEN, a string of moves or a list of moves")]
pub enum OpeningText {
    Text(ActionText),
    Moves(Vec<ActionText>),
}

/// Ends a board-game session once the first agent's Elo is known to be nearer to `elo0` or to `elo1`.
#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"type": "sprt", "elo0": 0, "elo1": 10}"#)]
pub struct Stop {
    #[schema(inline)]
    pub r#type: StopType,
    pub elo0: f64,
    /// Above `elo0`.
    pub elo1: f64,
    /// The chance of deciding `h1` when `elo0` is true.
    #[schema(default = 0.05)]
    pub alpha: Option<f64>,
    /// The chance of deciding `h0` when `elo1` is true.
    #[schema(default = 0.05)]
    pub beta: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum StopType {
    Sprt,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Next {
    /// The most matches to start: 1 unless given, and by default up to 1,000.
    pub count: Option<Whole>,
    pub view: Option<ViewName>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GetSession {
    #[schema(default = true)]
    pub report: Option<bool>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Results {
    pub offset: Option<Whole>,
    pub limit: Option<Whole>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DeleteSession {}

impl CreateSession {
    pub fn is_duplicate(&self) -> bool {
        self.duplicate.unwrap_or(true)
    }

    pub fn opening_plies(&self) -> u64 {
        self.opening_plies.map_or(0, |plies| plies.0)
    }

    /// The checks that need no game to be started.
    pub fn check(&self) -> Result<(), ApiError> {
        let (game, agents, matches) = (find_game(&self.game)?, &self.agents, self.matches.0);
        check_agents(game, agents)?;
        check_penalties(self.on_illegal, self.move_timeout_ms)?;
        let seats = agents.len() as u64;
        let twice = agents.iter().enumerate().find(|(place, name)| agents[..*place].contains(name));
        let has_openings = self.opening_plies() > 0 || self.openings.is_some();
        let problem = if let Some((_, name)) = twice {
            format!("agents must all differ: to seat '{0}' again, call it '{0}#2'", excerpt(name))
        } else if self.is_duplicate() && !matches.is_multiple_of(seats) {
            format!("with duplicate, matches must be a multiple of the {seats} seats, not {matches}")
        } else if game.hidden_information && (has_openings || self.stop.is_some()) {
            "opening_plies, openings and stop are for board games".to_owned()
        } else if self.opening_plies() > MAX_OPENING_PLIES {
            format!("opening_plies must be from 0 to {MAX_OPENING_PLIES}, not {}", self.opening_plies())
        } else if self.opening_plies() > 0 && self.openings.is_some() {
            "give 'opening_plies' or 'openings', not both".to_owned()
        } else if self.openings.as_ref().is_some_and(Vec::is_empty) {
            "'openings' is empty".to_owned()
        } else if self.stop.is_some() && !self.is_duplicate() {
            "stop tests pairs of games, so it needs duplicate".to_owned()
        } else {
            return self.stop.map_or(Ok(()), Stop::check);
        };
        Err(ApiError::invalid(problem))
    }
}

impl Stop {
    fn check(self) -> Result<(), ApiError> {
        if !(-MAX_ELO <= self.elo0 && self.elo0 < self.elo1 && self.elo1 <= MAX_ELO) {
            let message = format!("stop: elo0 must be below elo1, and both within {MAX_ELO} of 0");
            return Err(ApiError::invalid(message));
        }
        if [self.alpha, self.beta].into_iter().flatten().any(|chance| chance <= 0.0 || chance >= 0.5) {
            return Err(ApiError::invalid("stop: alpha and beta must be above 0 and below 0.5"));
        }
        Ok(())
    }
}
