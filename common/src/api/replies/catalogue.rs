//! What a server says of itself.

use std::collections::BTreeMap;

use serde_json::Value;
use utoipa::ToSchema;

use super::words;

words!(Healthy, ["ok"]);

#[derive(ToSchema)]
pub struct Health {
    #[schema(inline)]
    pub status: Healthy,
}

#[derive(ToSchema)]
pub struct GameList {
    pub games: Vec<GameDescription>,
}

#[derive(ToSchema)]
pub struct GameDescription {
    /// What to pass as `game`.
    #[schema(example = "connect4")]
    pub name: String,
    #[schema(example = "Connect Four")]
    pub title: String,
    /// It changes only when the same moves would give another game.
    pub version: u32,
    pub min_players: u8,
    pub max_players: u8,
    pub hidden_information: bool,
    pub rules: String,
    pub action_format: String,
    /// The values of `result.reason`, apart from those of a forfeit.
    pub reasons: Vec<String>,
    /// The options of `config`, by name.
    pub config: BTreeMap<String, GameOption>,
    /// How vectors show the game, with the sizes of its default options.
    pub tensors: super::vectors::Tensors,
}

#[derive(ToSchema)]
pub struct GameOption {
    /// A JSON Schema type.
    #[schema(example = "integer")]
    pub r#type: String,
    /// `null` where it depends on other options.
    pub default: Value,
    pub description: String,
}

#[derive(ToSchema)]
pub struct BotList {
    /// By the name of their game.
    pub bots: BTreeMap<String, Vec<BotDescription>>,
}

#[derive(ToSchema)]
pub struct BotDescription {
    /// What to put in `agents`. Add `#2` to seat it a second time in a session.
    #[schema(example = "bot:greedy")]
    pub agent: String,
    pub description: String,
}
