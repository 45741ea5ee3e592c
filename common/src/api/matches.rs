//! The operations on a match. Each type holds the fields of its operation other than `op`, `id` and `label`.

use serde::{Deserialize, Serialize};
use simulate_games::config::Config;
use simulate_games::json::excerpt;
use simulate_games::{GAMES, GameType, MAX_SEATS};
use utoipa::ToSchema;

use super::search::Resample;
use super::{ActionText, ApiError, Code, MAX_NAME_CHARS, Steps, ViewName, Whole};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum MatchCommand {
    Create(Box<Create>),
    Get(Get),
    Act(Act),
    Rollout(Rollout),
    Fork(Fork),
    Delete(Delete),
}

impl MatchCommand {
    pub fn steps(&self) -> Steps {
        match self {
            Self::Act(act) => Steps::Submitted(act.actions().len() as u64),
            Self::Rollout(rollout) => Steps::AtMost(rollout.max_steps()),
            _ => Steps::Free,
        }
    }

    /// The checks that need no match, which therefore come before `not_found`.
    pub fn check(&self) -> Result<(), ApiError> {
        match self {
            Self::Create(create) => {
                find_game(&create.game)?;
                create.agents.as_deref().map_or(Ok(()), check_agents)
            }
            Self::Act(act) => match (&act.action, &act.actions) {
                (Some(_), Some(_)) => Err(ApiError::invalid("give 'action' or 'actions', not both")),
                (None, None) => Err(ApiError::invalid("give 'action', or a list of them in 'actions'")),
                (None, Some(actions)) if actions.is_empty() => Err(ApiError::invalid("'actions' is empty")),
                _ => Ok(()),
            },
            Self::Fork(Fork { reshuffle_seed: Some(_), resample: Some(_), .. }) => Err(ApiError::invalid(
                "give 'resample' or 'reshuffle_seed', not both: resampling redraws the undealt cards too",
            )),
            _ => Ok(()),
        }
    }
}

pub fn find_game(name: &str) -> Result<&'static GameType, ApiError> {
    simulate_games::find(name).ok_or_else(|| {
        let names: Vec<_> = GAMES.iter().map(|game| game.name).collect();
        Code::UnknownGame.because(format!(
            "there is no game '{}': choose from {}",
            excerpt(name),
            names.join(", ")
        ))
    })
}

pub fn check_agents(agents: &[String]) -> Result<(), ApiError> {
    if !(2..=MAX_SEATS).contains(&agents.len()) {
        let count = agents.len();
        return Err(ApiError::invalid(format!("agents needs one name for each seat, but has {count}")));
    }
    match agents.iter().find(|name| !(1..=MAX_NAME_CHARS).contains(&name.chars().count())) {
        Some(name) => Err(ApiError::invalid(format!(
            "agents: a name has 1 to {MAX_NAME_CHARS} characters, which '{}' has not",
            excerpt(name)
        ))),
        None => Ok(()),
    }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Create {
    /// One of the names in `/v1/games`.
    #[schema(example = "chess")]
    pub game: String,
    /// The game's options.
    #[schema(value_type = Option<Object>)]
    pub config: Option<Config>,
    /// Decides the cards and the bots' choices. Without it the server chooses, and keeps its choice secret.
    pub seed: Option<Whole>,
    /// One name for each seat.
    pub agents: Option<Vec<String>>,
    pub view: Option<ViewName>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Get {
    pub view: Option<ViewName>,
    /// Adds the moves so far or, in poker, the finished hands.
    pub history: Option<bool>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub action: Option<ActionText>,
    /// In place of `action`: several, of which all or none are applied.
    pub actions: Option<Vec<ActionText>>,
    /// Refuse unless this seat takes every action.
    pub player: Option<Whole>,
    /// Refuse unless this agent takes every action.
    pub agent: Option<String>,
    /// Refuse unless the match is at this ply.
    pub expect_ply: Option<Whole>,
    pub view: Option<ViewName>,
}

impl Act {
    pub fn actions(&self) -> &[ActionText] {
        self.actions.as_deref().unwrap_or(self.action.as_slice())
    }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rollout {
    /// The most moves to play. Without it, the match is played to its end.
    pub steps: Option<Whole>,
    /// Makes the moves reproducible.
    pub seed: Option<Whole>,
    pub view: Option<ViewName>,
}

impl Rollout {
    pub fn max_steps(&self) -> u64 {
        self.steps.map_or(u64::MAX, |steps| steps.0)
    }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Fork {
    /// Poker: replaces the copy's undealt cards, those of later hands too.
    pub reshuffle_seed: Option<Whole>,
    pub resample: Option<Resample>,
    pub view: Option<ViewName>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Delete {}
