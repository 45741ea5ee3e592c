//! Plays a session's matches one after another, with one process for each engine.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::{Context, Result, anyhow};
use indicatif::ProgressBar;
use serde_json::{Value, json};
use simulate_common::api::Code;

use super::engine::{Engine, Position};
use super::process::Fault;
use super::server::Server;
use super::settings::Eval;

/// Matches between bots come back finished, so many are asked for at once.
const BOT_MATCHES_AT_ONCE: usize = 100;

pub struct Player<'a> {
    settings: &'a Eval,
    /// By agent. One that has failed is dropped, and started again for its next move.
    engines: HashMap<String, Engine>,
}

pub struct Session<'a> {
    pub server: &'a Server,
    pub id: &'a str,
    /// Matches that an earlier run left unfinished.
    pub unfinished: RefCell<Vec<Value>>,
    pub progress: &'a ProgressBar,
}

impl<'a> Player<'a> {
    /// An engine that cannot even start is the user's mistake, and not a loss.
    pub async fn start(settings: &'a Eval) -> Result<Self> {
        let mut engines = HashMap::new();
        for agent in &settings.agents {
            let Some(program) = &agent.program else { continue };
            let engine = Engine::start(&agent.name, program, &settings.engines).await;
            engines.insert(
                agent.name.clone(),
                engine.map_err(|fault| anyhow!("{} {}", agent.name, fault.what))?,
            );
        }
        Ok(Self { settings, engines })
    }

    pub async fn play_all(mut self, session: &Session<'_>) -> Result<()> {
        while let Some(id) = session.take_unfinished() {
            self.play(session, id).await?;
        }
        let count = if self.settings.has_engines() { 1 } else { BOT_MATCHES_AT_ONCE };
        loop {
            let next =
                session.server.run(json!({"op": "next", "session": session.id, "count": count})).await?;
            let Some(started) = next["matches"].as_array().filter(|started| !started.is_empty()) else {
                return Ok(());
            };
            for state in started.iter().filter(|state| state["status"] == "active") {
                self.play(session, state["id"].clone()).await?;
            }
        }
    }

    async fn play(&mut self, session: &Session<'_>, id: Value) -> Result<()> {
        let server = session.server;
        let mut state =
            server.try_run(json!({"op": "get", "id": id, "history": true}), true).await??["state"].take();
        let (config, observation) = (state["config"].take(), state["observation"].take());
        let mut position =
            Position { id: id.to_string(), config, observation, moves: actions_in(&state["history"]) };
        while let Some(agent) = state["current_agent"].as_str().map(String::from) {
            let fault = match self.choose(&agent, &position).await? {
                Err(fault) => fault,
                Ok(action) => {
                    let act = json!({"op": "act", "id": id, "action": action, "expect_ply": state["ply"]});
                    match server.try_run(act, false).await? {
                        Ok(mut result) => {
                            position
                                .moves
                                .extend([action].into_iter().chain(actions_in(&result["bot_actions"])));
                            state = result["state"].take();
                            continue;
                        }
                        Err(error) if error.code == Code::IllegalAction => Fault {
                            reason: "illegal_actions",
                            what: format!("played an illegal move: {error}"),
                        },
                        Err(error) => return Err(error).context("another client is playing this session"),
                    }
                }
            };
            self.engines.remove(&agent);
            let (index, what) = (&state["session_index"], fault.what.replace(char::is_control, " "));
            session.progress.suspend(|| eprintln!("match {index}: {agent} {what}, and forfeits"));
            let forfeit = json!({"op": "forfeit", "id": id, "reason": fault.reason, "agent": agent});
            return match server.try_run(forfeit, false).await? {
                // The session's own rule for illegal moves has ended it.
                Err(error) if error.code != Code::GameOver => Err(error.into()),
                _ => Ok(()),
            };
        }
        Ok(())
    }

    async fn choose(&mut self, agent: &str, position: &Position) -> Result<Result<String, Fault>> {
        let settings = &self.settings.engines;
        if !self.engines.contains_key(agent) {
            let program =
                self.settings.agents.iter().find(|it| it.name == agent).and_then(|it| it.program.as_ref());
            match Engine::start(agent, program.with_context(|| format!("no engine plays {agent}"))?, settings)
                .await
            {
                Ok(engine) => self.engines.insert(agent.to_owned(), engine),
                Err(fault) => return Ok(Err(fault)),
            };
        }
        Ok(self.engines.get_mut(agent).expect("started above").choose(position, settings).await)
    }
}

impl Session<'_> {
    fn take_unfinished(&self) -> Option<Value> {
        self.unfinished.borrow_mut().pop()
    }
}

fn actions_in(moves: &Value) -> Vec<String> {
    moves
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|entry| entry["action"].as_str())
        .map(String::from)
        .collect()
}
