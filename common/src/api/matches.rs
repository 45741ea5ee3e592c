//! The operations on a match. Each type holds the fields of its operation other than `op`, `id` and `label`.

use serde::{Deserialize, Serialize};
use simulate_games::config::Config;
use simulate_games::json::excerpt;
use simulate_games::{GAMES, GameType, MAX_SEATS, bots};
use utoipa::ToSchema;

use super::replies::sessions::ForfeitReason;
use super::search::Resample;
use super::{ActionText, ApiError, Code, MAX_NAME_CHARS, Steps, ViewName, Whole};

const MAX_ILLEGAL_LIMIT: u64 = 1000;
/// Thirty days.
const MAX_MOVE_TIMEOUT_MS: u64 = 30 * 24 * 3_600_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum MatchCommand {
    Create(Box<Create>),
    Get(Get),
    Act(Act),
    Rollout(Rollout),
    Fork(Fork),
    Delete(Delete),
    Forfeit(Forfeit),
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
                let game = find_game(&create.game)?;
                check_penalties(create.on_illegal, create.move_timeout_ms)?;
                create.agents.as_deref().map_or(Ok(()), |agents| check_agents(game, agents))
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

pub fn check_agents(game: &GameType, agents: &[String]) -> Result<(), ApiError> {
    if !(2..=MAX_SEATS).contains(&agents.len()) {
        let count = agents.len();
        return Err(ApiError::invalid(format!("agents needs one name for each seat, but has {count}")));
    }
    agents.iter().try_for_each(|name| check_agent(game, name))
}

fn check_agent(game: &GameType, name: &str) -> Result<(), ApiError> {
    // `Bot:tight` is refused too: as a client's seat it would wait for ever.
    let prefix = name.trim_start().get(..bots::PREFIX.len());
    let means_a_bot = prefix.is_some_and(|prefix| prefix.eq_ignore_ascii_case(bots::PREFIX));
    let problem = if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        format!("a name has 1 to {MAX_NAME_CHARS} characters, which '{}' has not", excerpt(name))
    } else if means_a_bot && bots::find(game, name).is_none() {
        let known: Vec<_> = bots::of(game).iter().map(|bot| bot.agent).collect();
        format!("{} has no bot '{name}': choose from {}", game.name, known.join(", "))
    } else {
        return Ok(());
    };
    Err(ApiError::invalid(format!("agents: {problem}")))
}

pub fn check_penalties(
    on_illegal: Option<OnIllegal>,
    move_timeout_ms: Option<Whole>,
) -> Result<(), ApiError> {
    if let Some(rule) = on_illegal {
        rule.limit.within("on_illegal.limit", MAX_ILLEGAL_LIMIT)?;
    }
    if let Some(timeout) = move_timeout_ms {
        timeout.within("move_timeout_ms", MAX_MOVE_TIMEOUT_MS)?;
    }
    Ok(())
}

/// Begins what `on_illegal` adds to the message of a refusal.
pub const PENALTY_NOTE: &str = " (refusal ";

/// What becomes of a seat that keeps sending illegal actions. Without it, a seat may try for ever.
#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"limit": 3, "then": "forfeit"}"#)]
pub struct OnIllegal {
    /// The refusals in one turn that bring the penalty, 1 to 1,000.
    pub limit: Whole,
    /// `forfeit` unless given.
    pub then: Option<Penalty>,
}

/// This is a stored format: add variants at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Penalty {
    #[default]
    Forfeit,
    Random,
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
    /// One name for each seat. The server plays those in `/v1/bots`.
    pub agents: Option<Vec<String>>,
    pub on_illegal: Option<OnIllegal>,
    /// A seat that takes longer over a move forfeits.
    pub move_timeout_ms: Option<Whole>,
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

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Forfeit {
    /// `abandoned` unless given.
    #[schema(value_type = Option<ForfeitReason>)]
    pub reason: Option<simulate_games::Forfeit>,
    /// Refuse unless this seat is to act.
    pub player: Option<Whole>,
    /// Refuse unless this agent is to act.
    pub agent: Option<String>,
    /// Refuse unless the match is at this ply.
    pub expect_ply: Option<Whole>,
    pub view: Option<ViewName>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Delete {}
