//! Who owns which environments. An owner's are all neighbours, and neighbours share one quota, which can therefore be
//! found from an environment's id alone when it expires.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use simulate_common::api::research::quota_of;
use simulate_common::api::{ApiError, Code, Id};

use crate::entity::{Entity, RestoreError};
use crate::settings::ShardSettings;
use crate::txn::{Effort, Txn};

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Place {
    environment: Id,
    /// A hash of the owner's key.
    owner: Id,
}

#[derive(Clone, Serialize, Deserialize)]
enum Quota {
    First(Vec<Place>),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Change {
    Claim(Place),
    Release(Id),
}

impl Entity for Quota {
    type Saved = Self;
    type Change = Change;

    fn save(&self) -> Self {
        self.clone()
    }

    fn restore(saved: Self) -> Result<Self, RestoreError> {
        Ok(saved)
    }

    fn replay(&mut self, change: Change) {
        let Self::First(places) = self;
        match change {
            Change::Claim(place) => places.push(place),
            Change::Release(environment) => places.retain(|place| place.environment != environment),
        }
    }

    fn lifetime(&self, _: &ShardSettings) -> Option<Duration> {
        None
    }

    fn weight(&self) -> u64 {
        0
    }
}

pub async fn claim(txn: &mut Txn, environment: Id, owner: Id) -> Result<(), ApiError> {
    let place = Place { environment, owner };
    let claimed =
        txn.call(quota_of(environment), Effort::Light, move |quota: &mut Quota, journal, context| {
            let (Quota::First(places), most) = (&*quota, context.shard.settings.max_owner_environments);
            if places.iter().filter(|place| place.owner == owner).count() as u64 >= most {
                let message = format!("an owner may have {most} environments: close one, or use local mode");
                return Err(Code::TooManyRequests.because(message));
            }
            quota.replay(Change::Claim(place));
            journal.append(&Change::Claim(place));
            Ok(())
        });
    match claimed.await {
        Err(error) if error.code == Code::NotFound => {
            txn.create(quota_of(environment), Quota::First(vec![place]))
        }
        claimed => claimed,
    }
}

pub async fn release(txn: &mut Txn, environment: Id) -> Result<(), ApiError> {
    txn.call(quota_of(environment), Effort::Light, move |quota: &mut Quota, journal, _| {
        quota.replay(Change::Release(environment));
        journal.append(&Change::Release(environment));
        Ok(())
    })
    .await
}
