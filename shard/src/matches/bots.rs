//! The seats that the server plays.

use simulate_games::json::Json;
use simulate_games::{Action, Rng, Seat, bots};

use super::Match;

/// The replies to this many actions take about a millisecond in the slowest game.
const LIGHT_REPLIES: usize = 16;

pub type BotActions = Vec<(Seat, Action)>;

/// How many of `agents` are bots. Their names have been checked.
pub fn count(agents: Option<&[String]>) -> usize {
    agents.unwrap_or_default().iter().filter(|name| name.starts_with(bots::PREFIX)).count()
}

impl Match {
    /// Randomness for the server's move in this position.
    pub(super) fn rng(&self) -> Rng {
        let seed = self.about.bot_seed.as_deref().unwrap_or(&self.play.setup().seed);
        Rng::new(&seed.derive(b"bots", self.play.line()))
    }

    /// Plays until a client is to act or the match is over.
    pub fn play_bots(&mut self, played: &mut BotActions) {
        while let Some(bot) = self.current_agent().and_then(|agent| bots::find(self.play.game_type(), agent))
        {
            let game = self.play.game();
            let action = bot.choose(game, &mut self.rng());
            played.extend(game.current_player().map(|seat| (seat, action)));
            self.play.apply(action);
        }
    }

    /// Whether replying to this many actions can be long work. Two bots go on alone once the clients have lost
    /// their chips, except in a session, where a match is one hand.
    pub(super) fn bots_may_take_long(&self, actions: usize) -> bool {
        let bots = count(self.about.agents.as_deref());
        (bots > 0 && actions > LIGHT_REPLIES) || (bots > 1 && self.about.membership.is_none())
    }

    /// Writes the `bot_actions` field, led by a comma.
    pub(super) fn write_bot_actions(&self, played: &BotActions, out: &mut Vec<u8>) {
        let agents = self.about.agents.as_deref().unwrap_or_default();
        out.raw(r#","bot_actions":"#).array(played, |out, (seat, action)| {
            out.raw(r#"{"player":"#).int(*seat).raw(r#","agent":"#).string(&agents[*seat]);
            self.play.write_action(*action, out.raw(r#","action":"#));
            out.raw("}");
        });
    }
}
