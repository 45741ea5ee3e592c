//! Writes a match's state.

use simulate_common::api::{Format, Id, write_time};
use simulate_games::View;
use simulate_games::json::Json;

use super::Match;

/// Enough for a chess state, so that most results are allocated once.
const USUAL_BYTES: usize = 1024;

pub struct State<'a> {
    game: &'a Match,
    id: Id,
    view: View,
    format: Format,
    history: bool,
}

impl Match {
    pub fn state(&self, id: Id, view: View, format: Format) -> State<'_> {
        State { game: self, id, view, format, history: false }
    }
}

impl State<'_> {
    pub fn with_history(self, history: bool) -> Self {
        Self { history, ..self }
    }

    /// Starts a result with `"state": {...}`.
    pub fn field(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(USUAL_BYTES);
        self.write_fields(out.raw(r#""state":{"#));
        out.raw("}");
        out
    }

    /// Starts the result of an operation whose own endpoint answers with the bare state.
    pub fn whole_reply(&self) -> Vec<u8> {
        if !self.format.single {
            return self.field();
        }
        let mut out = Vec::with_capacity(USUAL_BYTES);
        self.write_fields(&mut out);
        out
    }

    /// The state's fields, without braces.
    pub fn write_fields(&self, out: &mut Vec<u8>) {
        let Match { play, about } = self.game;
        let (game, seat) = (play.game(), play.game().current_player());
        self.id.write(out.raw(r#""id":"#));
        out.raw(r#","game":"#).word(play.game_type().name);
        out.raw(if seat.is_some() { r#","status":"active""# } else { r#","status":"finished""# });
        out.raw(r#","ply":"#).int(play.ply()).raw(r#","current_player":"#).int_or_null(seat);
        out.raw(r#","num_players":"#).int(game.num_players());
        if let Some(agents) = &about.agents {
            out.raw(r#","agents":"#).array(agents, |out, agent| {
                out.string(agent);
            });
            match self.game.current_agent() {
                Some(agent) => out.raw(r#","current_agent":"#).string(agent),
                None => out.raw(r#","current_agent":null"#),
            };
        }
        if let Some(member) = &about.membership {
            member.session.write(out.raw(r#","session":"#));
            out.raw(r#","session_index":"#).int(member.index);
        }
        if let Some(referee) = &about.referee {
            referee.penalties.write_fields(out);
        }
        if let Some(deadline) = self.game.deadline() {
            write_time(deadline, out.raw(r#","deadline":"#));
        }
        play.write_result(out.raw(r#","result":"#));
        out.raw(r#","returns":"#).floats(game.returns());
        if self.format.observation {
            game.write_observation(self.view, out.raw(r#","observation":"#));
        }
        if self.format.legal_actions {
            game.write_legal_actions(out.raw(r#","legal_actions":"#));
        }
        if self.history {
            play.write_history(self.view, out.raw(r#","history":"#));
        }
        out.raw(r#","config":"#).raw(play.config_echo()).raw(r#","seed":"#).int_or_null(about.seed);
        match about.parent {
            Some(parent) => parent.write(out.raw(r#","parent":"#)),
            None => out.extend_from_slice(br#","parent":null"#),
        }
        write_time(about.created_at, out.raw(r#","created_at":"#));
        write_time(about.updated_at, out.raw(r#","updated_at":"#));
    }
}
