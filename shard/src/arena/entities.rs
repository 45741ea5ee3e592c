//! How the arena's parts are named and stored.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use simulate_common::api::arena::{LOBBY, Pass};
use simulate_common::api::{ApiError, Id, Kind};
use simulate_games::arena::{
    AFTERMATH_MS, CHALLENGE_MS, Feed, INVITATION_MS, Lobby, LobbyChange, Millis, Rating, Ratings, Record,
    Table, TableChange, TableId,
};

use crate::entity::{Entity, RestoreError};
use crate::settings::ShardSettings;
use crate::txn::{Effort, Txn};

pub const QUOTA_PERIOD_MS: Millis = 3_600_000;

pub fn ratings_id() -> Id {
    LOBBY.named_dependant(Kind::Ratings, b"")
}

pub fn feed_id(table: TableId) -> Id {
    LOBBY.named_neighbour(Kind::Feed, &table.0.to_be_bytes())
}

pub fn hand_id(feed: Id, hand: u64) -> Id {
    feed.named_dependant(Kind::Note, &hand.to_be_bytes())
}

#[derive(Serialize, Deserialize)]
pub enum Saved<T> {
    First(T),
}

/// Small things, each stored whole.
#[derive(Clone, Serialize, Deserialize)]
pub enum Note {
    Hand(Record),
    Count { attempts: u64, until: Millis },
    Pass { pass: Pass, until: Millis },
    Pulse(Millis),
}

pub fn validity(pass: &Pass) -> Millis {
    match pass {
        Pass::Challenge(_) => CHALLENGE_MS,
        Pass::Invitation => INVITATION_MS,
    }
}

impl Entity for Note {
    type Saved = Self;
    type Change = ();

    fn save(&self) -> Self {
        self.clone()
    }

    fn restore(saved: Self) -> Result<Self, RestoreError> {
        Ok(saved)
    }

    fn replay(&mut self, (): ()) {}

    fn lifetime(&self, _: &ShardSettings) -> Option<Duration> {
        match self {
            Self::Hand(_) | Self::Pulse(_) => None,
            Self::Count { .. } => Some(Duration::from_millis(QUOTA_PERIOD_MS)),
            Self::Pass { pass, .. } => Some(Duration::from_millis(validity(pass))),
        }
    }

    /// Only what a stranger can ask for counts, so that play is never refused for room.
    fn weight(&self) -> u64 {
        matches!(self, Self::Count { .. } | Self::Pass { .. }).into()
    }
}

impl Entity for Lobby {
    type Saved = Saved<Self>;
    type Change = LobbyChange;

    fn save(&self) -> Saved<Self> {
        Saved::First(self.clone())
    }

    fn restore(Saved::First(lobby): Saved<Self>) -> Result<Self, RestoreError> {
        Ok(lobby)
    }

    fn replay(&mut self, change: LobbyChange) {
        Lobby::replay(self, change);
    }

    fn lifetime(&self, _: &ShardSettings) -> Option<Duration> {
        None
    }

    fn weight(&self) -> u64 {
        0
    }
}

impl Entity for Table {
    type Saved = Saved<Self>;
    type Change = TableChange;

    fn save(&self) -> Saved<Self> {
        Saved::First(self.clone())
    }

    fn restore(Saved::First(table): Saved<Self>) -> Result<Self, RestoreError> {
        Ok(table)
    }

    fn replay(&mut self, change: TableChange) {
        Table::replay(self, change);
    }

    fn lifetime(&self, _: &ShardSettings) -> Option<Duration> {
        None
    }

    fn weight(&self) -> u64 {
        0
    }
}

impl Entity for Ratings {
    type Saved = Saved<Vec<Rating>>;
    type Change = Saved<Rating>;

    fn save(&self) -> Self::Saved {
        Saved::First(self.best_first().cloned().collect())
    }

    fn restore(Saved::First(all): Self::Saved) -> Result<Self, RestoreError> {
        let mut ratings = Self::default();
        all.into_iter().for_each(|rating| ratings.set(rating));
        Ok(ratings)
    }

    fn replay(&mut self, Saved::First(rating): Self::Change) {
        self.set(rating);
    }

    fn lifetime(&self, _: &ShardSettings) -> Option<Duration> {
        None
    }

    fn weight(&self) -> u64 {
        0
    }
}

#[derive(Serialize, Deserialize)]
pub enum FeedChange {
    Added(Millis),
    Closed(Millis),
}

impl Entity for Feed {
    type Saved = Saved<Self>;
    type Change = FeedChange;

    fn save(&self) -> Saved<Self> {
        Saved::First(self.clone())
    }

    fn restore(Saved::First(feed): Saved<Self>) -> Result<Self, RestoreError> {
        Ok(feed)
    }

    fn replay(&mut self, change: FeedChange) {
        match change {
            FeedChange::Added(at) => drop(self.add(at)),
            FeedChange::Closed(at) => self.close(at),
        }
    }

    fn lifetime(&self, _: &ShardSettings) -> Option<Duration> {
        self.ends_at().map(|_| Duration::from_millis(AFTERMATH_MS))
    }

    fn weight(&self) -> u64 {
        0
    }
}

pub async fn expire_feed(txn: &mut Txn, id: Id) -> Result<(), ApiError> {
    // A feed that is damaged is deleted too, though it cannot say which hands it had.
    let hands =
        txn.call(id, Effort::Light, |feed: &mut Feed, _, _| Ok(feed.hands())).await.unwrap_or_default();
    delete_hands(txn, id, hands).await?;
    txn.delete(id).await
}

pub async fn delete_hands(txn: &mut Txn, feed: Id, hands: std::ops::Range<u64>) -> Result<(), ApiError> {
    let ids: Vec<_> = hands.map(|hand| hand_id(feed, hand)).collect();
    txn.prefetch(ids.clone()).await?;
    for id in ids {
        super::found(txn.delete(id).await)?;
    }
    Ok(())
}
