//! The built-in opponents. They are references, so what a released bot plays from a seed never changes.

use std::any::Any;

use serde::Serialize;

use crate::{Action, Game, GameType, Rng};

/// What the name of every built-in bot begins with.
pub const PREFIX: &str = "bot:";

/// Serializes as its entry in `/v1/bots`.
#[derive(Debug, Serialize)]
pub struct Bot {
    pub agent: &'static str,
    pub description: &'static str,
    #[serde(skip)]
    pub(crate) policy: fn(&dyn Game, &mut Rng) -> Action,
}

impl Bot {
    /// A legal action for the seat to act. The game must be of this bot's kind, and not over.
    pub fn choose(&self, game: &dyn Game, rng: &mut Rng) -> Action {
        (self.policy)(game, rng)
    }

    /// `bot:random`, which plays the moves of a rollout.
    pub(crate) const fn random(description: &'static str) -> Self {
        Self { agent: "bot:random", description, policy: |game, rng| game.random_action(rng) }
    }
}

pub fn of(game_type: &GameType) -> &'static [Bot] {
    game_type.bots
}

/// Finds a bot by its agent name, which may end in a number, as `bot:tight#2` does.
pub fn find(game_type: &GameType, agent: &str) -> Option<&'static Bot> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let name = agent.split_once('#').filter(|(_, copy)| is_number(copy)).map_or(agent, |(name, _)| name);
    of(game_type).iter().find(|bot| bot.agent == name)
}

/// The game that a bot was made for.
pub(crate) fn own<G: Game>(game: &dyn Game) -> &G {
    (game as &dyn Any).downcast_ref().expect("a bot plays only its own game")
}

/// One of the choices with the highest score, each as likely as another. There must be a choice.
pub(crate) fn best<T: Copy, S: Ord>(scored: impl Iterator<Item = (T, S)>, rng: &mut Rng) -> T {
    let (mut leaders, mut top) = (smallvec::SmallVec::<[T; 64]>::new(), None);
    for (choice, score) in scored {
        let score = Some(score);
        if score > top {
            leaders.clear();
            leaders.push(choice);
            top = score;
        } else if score == top {
            leaders.push(choice);
        }
    }
    rng.choose(&leaders)
}
