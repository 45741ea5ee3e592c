//! A match's state, in one variant for each game.

use utoipa::openapi::schema::Discriminator;
use utoipa::openapi::{OneOf, Ref, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::boards::{
    ChessObservation, ChessResult, Connect4Observation, Connect4Result, GoObservation, GoResult, Ply,
};
use super::poker::{FinishedHand, PokerObservation, PokerResult};
use super::words;
use crate::api::matches::OnIllegal;

words!(MatchStatus, ["active", "finished"]);

/// A move that the server made for a `bot:` seat.
#[derive(ToSchema)]
pub struct BotAction {
    pub player: u8,
    pub agent: String,
    pub action: String,
}

/// A match as one view sees it. `game` tells which variant it is.
pub struct State;

macro_rules! states {
    ($($game:literal $name:ident => $state:ident($observation:ident, $result:ident, $history:ident)),+ $(,)?) => {
        $(
            words!($name, [$game]);

            #[derive(ToSchema)]
            pub struct $state {
                /// The only key to the match.
                #[schema(example = "m_0f3kq8z1c5v7x9b2n4m6h8j0")]
                pub id: String,
                #[schema(inline)]
                pub game: $name,
                pub status: MatchStatus,
                /// Actions taken so far.
                pub ply: u32,
                /// The seat to act, or `null` once the match is over.
                #[schema(required, maximum = 8)]
                pub current_player: Option<u8>,
                #[schema(minimum = 2, maximum = 9)]
                pub num_players: u8,
                #[schema(required)]
                pub result: Option<$result>,
                /// Each seat's total reward so far.
                #[schema(min_items = 2, max_items = 9)]
                pub returns: Vec<f64>,
                /// Left out when a batch switches it off.
                #[schema(required = false)]
                pub observation: $observation,
                /// What the seat to act may do, apart from resigning. Left out when a batch switches it off.
                #[schema(required = false)]
                pub legal_actions: Vec<String>,
                /// The options as they were given, without poker's `deal`.
                #[schema(value_type = Object)]
                pub config: (),
                /// `null` when the server chose it.
                #[schema(required, value_type = Option<u128>)]
                pub seed: Option<u64>,
                /// The match that this one was forked from.
                #[schema(required)]
                pub parent: Option<String>,
                #[schema(format = DateTime)]
                pub created_at: String,
                #[schema(format = DateTime)]
                pub updated_at: String,
                /// The seats' names, if they were given.
                #[schema(required = false)]
                pub agents: Vec<String>,
                /// With `agents`: the name of the seat to act, or `null` once the match is over.
                pub current_agent: Option<String>,
                /// The session that scores this match.
                #[schema(required = false)]
                pub session: String,
                /// Its place in that session's schedule.
                #[schema(required = false)]
                pub session_index: u32,
                #[schema(required = false)]
                pub on_illegal: OnIllegal,
                #[schema(required = false)]
                pub move_timeout_ms: u64,
                /// With `move_timeout_ms`, while the match is on: when the seat to act will forfeit.
                #[schema(required = false, format = DateTime)]
                pub deadline: String,
                /// Only when asked for.
                #[schema(required = false)]
                pub history: Vec<$history>,
                /// Only in the reply to `POST /v1/matches`.
                #[schema(required = false)]
                pub bot_actions: Vec<BotAction>,
            }
        )+

        impl PartialSchema for State {
            fn schema() -> RefOr<Schema> {
                let variants = [$(($game, Ref::from_schema_name($state::name()))),+];
                let mapping = variants.clone().map(|(game, variant)| (game, variant.ref_location));
                let state = OneOf::builder().discriminator(Some(Discriminator::with_mapping("game", mapping)));
                variants.into_iter().fold(state, |state, (_, variant)| state.item(variant)).into()
            }
        }

        impl ToSchema for State {
            fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
                $(
                    schemas.push(($state::name().into(), $state::schema()));
                    $state::schemas(schemas);
                )+
            }
        }
    };
}

states! {
    "chess" ChessName => ChessState(ChessObservation, ChessResult, Ply),
    "go" GoName => GoState(GoObservation, GoResult, Ply),
    "poker" PokerName => PokerState(PokerObservation, PokerResult, FinishedHand),
    "connect4" Connect4Name => Connect4State(Connect4Observation, Connect4Result, Ply),
}
