//! Turns `create_session` into a session.

use std::collections::BTreeMap;

use simulate_common::api::matches::find_game;
use simulate_common::api::sessions::{CreateSession, OpeningText, Stop};
use simulate_common::api::{ApiError, Code};
use simulate_games::config::Config;
use simulate_games::evaluation::{Conduct, Hypotheses, Opening, Openings, Schedule, Sprt};
use simulate_games::{Play, Seed};

use super::Session;
use crate::matches::{Penalties, start_game};
use crate::txn::Context;

const DEFAULT_ERROR_RATE: f64 = 0.05;

pub fn session(request: CreateSession, index: usize, context: &Context) -> Result<Session, ApiError> {
    let most = context.shard.settings.max_session_matches;
    let matches = request.matches.within("matches", most)? as usize;
    if request.openings.as_ref().is_some_and(|list| list.len() as u64 > most) {
        return Err(ApiError::invalid(format!("openings may list at most {most}")));
    }
    let seed = request.seed.map(|seed| seed.0);
    // 256 bits, which no seed that a match can be given will match.
    let root = seed.map_or_else(|| context.seed(index), Seed::from).derive(b"sess", 0);
    let start = start_game(&request.game, &config(&request)?, Some(request.agents.len()), root)?;
    let (openings, duplicate) = (openings(&request, &start)?, request.is_duplicate());
    Ok(Session {
        seed,
        penalties: Penalties::new(request.on_illegal, request.move_timeout_ms),
        sprt: request.stop.map(test),
        created_at: context.now_ms,
        updated_at: context.now_ms,
        conduct: vec![Conduct::default(); request.agents.len()],
        ids: Vec::new(),
        results: Vec::new(),
        active: BTreeMap::new(),
        schedule: Schedule {
            setup: start.setup().clone(),
            agents: request.agents,
            matches,
            duplicate,
            openings,
        },
    })
}

/// A poker match is one hand, in which no seat is favoured.
fn config(request: &CreateSession) -> Result<Config, ApiError> {
    let mut config = request.config.clone().unwrap_or_default();
    config.retain(|_, value| !value.is_null());
    if !find_game(&request.game)?.hidden_information {
        return Ok(config);
    }
    if let Some(option) = ["deal", "stacks", "button"].into_iter().find(|option| config.contains_key(*option))
    {
        let message = format!("a session deals and seats every hand itself, so leave out '{option}'");
        return Err(Code::InvalidConfig.because(message));
    }
    if let Some(hands) = config.get_mut("hands").filter(|hands| hands.as_f64() > Some(1.0)) {
        *hands = 1.into();
    }
    Ok(config)
}

fn openings(request: &CreateSession, start: &Play) -> Result<Openings, ApiError> {
    if let Some(list) = &request.openings {
        let read = |(place, text)| {
            opening(text, start).map_err(|problem| ApiError::invalid(format!("openings[{place}]: {problem}")))
        };
        return list.iter().enumerate().map(read).collect::<Result<_, _>>().map(Openings::Listed);
    }
    match request.opening_plies() {
        0 => Ok(Openings::None),
        plies => Openings::random(plies as usize, start.setup()).ok_or_else(|| {
            ApiError::invalid(format!(
                "opening_plies: random games hardly ever last {plies} moves here; ask for fewer"
            ))
        }),
    }
}

fn opening(text: &OpeningText, start: &Play) -> Result<Opening, String> {
    match text {
        OpeningText::Moves(moves) => Opening::from_moves(start, moves.iter().map(|action| action.0.as_str())),
        OpeningText::Text(text) if text.0.replace("1/2-1/2", "").contains('/') => {
            Opening::from_fen(start, &text.0)
        }
        OpeningText::Text(text) => Opening::from_moves(start, Opening::moves_in(&text.0)),
    }
}

fn test(Stop { elo0, elo1, alpha, beta, .. }: Stop) -> Sprt {
    let [alpha, beta] = [alpha, beta].map(|rate| rate.unwrap_or(DEFAULT_ERROR_RATE));
    Sprt::new(Hypotheses { elo0, elo1, alpha, beta })
}
