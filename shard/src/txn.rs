//! What an operation may do to the entities that its attempt has locked.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::try_join_all;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use simulate_common::api::{ApiError, Budgets, Code, Format, Id, Operation};
use simulate_games::Seed;
use simulate_games::prefetch::prefetch;
use simulate_proto::Refusal;
use simulate_proto::refusal::Reason;

use crate::actor::{Actor, Footprint, Kept};
use crate::attempt::Scope;
use crate::checkout::{Checkout, Holder, Missing};
use crate::entity::{self, Edit, Entity, Journal, RestoreError};
use crate::pool::Pool;
use crate::shard::Shard;
use crate::telemetry::StepTally;

/// Restoring an image larger than this is long work.
const LIGHT_IMAGE_BYTES: usize = 16 << 10;

/// What all the operations of one run have in common.
#[derive(Clone)]
pub struct Context {
    pub shard: Arc<Shard>,
    pub format: Format,
    pub entropy: Seed,
    pub now_ms: u64,
    pub started: Instant,
    pub time_limit: Duration,
}

impl Context {
    pub fn out_of_time(&self) -> bool {
        self.started.elapsed() >= self.time_limit
    }

    /// The server's choice of seed for the operation at `index`.
    pub fn seed(&self, index: usize) -> Seed {
        self.entropy.derive(b"oper", index as u64)
    }
}

/// Work that may take over a millisecond is `Heavy`, and runs on the pool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Light,
    Heavy,
    /// It may take the request's whole time.
    Search,
}

/// One lane's part of an attempt. Nothing done here is seen outside it until its attempt commits.
pub struct Txn {
    // Declared before `scope`, so that checkouts are undone while their locks are still held.
    pub(crate) checkouts: IndexMap<Id, Checkout, FxBuildHasher>,
    scope: Arc<Scope>,
    pub context: Arc<Context>,
    /// What is left of the request's budgets, as far as this lane knows.
    pub left: Budgets,
    /// The moves that the current operation has made, whether or not it succeeds.
    pub steps_taken: u64,
    /// For the metrics. A job adds to it with [`Journal::count_steps`].
    pub played: StepTally,
    /// Something that ends the whole attempt, and not just one operation.
    pub(crate) fault: Option<Refusal>,
}

/// What comes back from a job.
struct Report<R> {
    result: Result<R, ApiError>,
    edit: Edit,
    lifetime: Option<Duration>,
    weight: u64,
    played: Option<(&'static str, u64)>,
}

impl Txn {
    pub(crate) fn new(scope: Arc<Scope>, context: Arc<Context>) -> Self {
        Self {
            checkouts: IndexMap::default(),
            scope,
            context,
            left: Budgets::all(u64::MAX),
            steps_taken: 0,
            played: StepTally::default(),
            fault: None,
        }
    }

    /// Runs `job` in the entity's actor, and counts as activity. Fails with `not_found` when there is no entity.
    ///
    /// A job that fails must leave the entity as it was, apart from what it puts in the journal.
    pub async fn call<E: Entity, R: Send + 'static>(
        &mut self,
        id: Id,
        effort: Effort,
        job: impl FnOnce(&mut E, &mut Journal<E>, &Context) -> Result<R, ApiError> + Send + 'static,
    ) -> Result<R, ApiError> {
        self.check_out(id).await?;
        let (context, checkout) = (&self.context, self.checkouts.get_mut(&id).expect("checked out above"));
        let image = matches!(checkout.holder, Holder::Asleep).then(|| checkout.committed_image());
        let pool = match effort {
            Effort::Light if image.as_ref().is_none_or(|image| image.len() <= LIGHT_IMAGE_BYTES) => None,
            Effort::Light | Effort::Heavy => Some(&context.shard.pool),
            Effort::Search => Some(&context.shard.search_pool),
        };
        let (room, shared) = (checkout.room, context.clone());
        let is_new = matches!(checkout.holder, Holder::New(_));
        let work = move |kept: &mut Kept| -> Result<Report<R>, RestoreError> {
            if let Some(image) = image {
                *kept = Some(Box::new(entity::restore::<E>(&image)?));
            }
            let entity = kept.as_deref_mut().and_then(|entity| (entity as &mut dyn Any).downcast_mut::<E>());
            let entity = entity.expect("an id's kind decides its entity's type");
            let mut journal = Journal::new();
            let result = job(entity, &mut journal, &shared);
            let played = journal.played;
            // A new entity is saved whole at the end.
            let edit = if is_new { Edit::Nothing } else { journal.finish(entity, room) };
            Ok(Report {
                result,
                edit,
                played,
                lifetime: entity.lifetime(&shared.shard.settings),
                weight: entity.weight(),
            })
        };

        // The holder is put back only after success, so an entity that a job may have half changed is never reused.
        let holder = std::mem::replace(&mut checkout.holder, Holder::Asleep);
        let (holder, report) = match run_job(holder, context, pool, work).await {
            Some((holder, Ok(report))) => (holder, report),
            Some((_, Err(error))) => return Err(damaged(id, &error.to_string())),
            None => return Err(self.abandon(panicked())),
        };
        checkout.holder = holder;
        checkout.record(report.edit);
        checkout.set_weight(report.weight);
        checkout.renew(report.lifetime, context.now_ms);
        if let Some((game, steps)) = report.played {
            self.played.add(game, steps);
        }
        report.result
    }

    /// Stores a new entity under a fresh id, or under one that this transaction has found to hold nothing.
    pub fn create<E: Entity>(&mut self, id: Id, entity: E) -> Result<(), ApiError> {
        let (shard, pool) = (&self.context.shard, id.kind().pool());
        let partition = self.scope.partition(id);
        let checkout = self.checkouts.entry(id).or_insert_with(|| Checkout::vacant(partition, id));
        checkout.set_weight(entity.weight());
        if checkout.growth() > 0 && shard.usage(pool) > shard.room(pool) {
            let (capacity, counted) = shard.settings.capacity(pool);
            checkout.set_weight(0);
            let message = format!("there is no room: a shard holds at most {capacity} {counted}");
            return Err(Code::Capacity.because(message));
        }
        checkout.renew(entity.lifetime(&shard.settings), self.context.now_ms);
        checkout.holder = Holder::New(Some(Box::new(entity)));
        Ok(())
    }

    /// Deletes without waking. An entity that is damaged can still be deleted.
    pub async fn delete(&mut self, id: Id) -> Result<(), ApiError> {
        match self.find(id).await? {
            Ok(()) => {}
            Err(Missing::Damaged(_)) => {
                drop(self.checkouts.insert(id, Checkout::damaged(self.scope.partition(id), id)))
            }
            Err(_) => return Err(not_found(id)),
        }
        let checkout = self.checkouts.get_mut(&id).expect("checked out above");
        checkout.holder = Holder::Deleted;
        checkout.set_weight(0);
        Ok(())
    }

    /// Throws away an entity that a job left half changed. The next use restores it as it was last committed, so
    /// this transaction must have put nothing in its journal.
    pub fn forget(&mut self, id: Id) {
        self.checkouts.get_mut(&id).expect("a job has run on it").holder = Holder::Asleep;
    }

    /// Asking is not activity.
    pub async fn exists(&mut self, id: Id) -> Result<bool, ApiError> {
        Ok(!matches!(self.find(id).await?, Err(Missing::Absent)))
    }

    /// Whether a commit would write anything.
    pub fn has_changes(&self) -> bool {
        self.checkouts.values().any(|checkout| checkout.change().is_some())
    }

    /// Whether the entity's time has run out. Asking is not activity.
    pub async fn is_due(&mut self, id: Id) -> Result<bool, ApiError> {
        Ok(match self.find(id).await? {
            Ok(()) => self.checkouts[&id].meta.expires_at.is_some_and(|timer| timer <= self.context.now_ms),
            // Nothing can have renewed what nothing can read, so the store's timer stands.
            Err(Missing::Damaged(_)) => true,
            Err(_) => false,
        })
    }

    /// Whether the entity exists and has no lifetime of its own. Asking does not wake it.
    pub async fn is_held(&mut self, id: Id) -> Result<bool, ApiError> {
        Ok(self.find(id).await?.is_ok() && self.checkouts[&id].meta.expires_at.is_none())
    }

    /// Reads the sleeping among `ids` in a few calls to the store, where using them would make one call each.
    pub async fn prefetch(&mut self, ids: impl IntoIterator<Item = Id>) -> Result<(), ApiError> {
        let mut by_partition: FxHashMap<_, Vec<Id>> = FxHashMap::default();
        for id in ids {
            by_partition.entry(self.scope.partition(id).lease.partition).or_default().push(id);
        }
        let (scope, store) = (&self.scope, &*self.context.shard.store);
        let loads = by_partition.into_values().map(|ids| scope.partition(ids[0]).load(store, ids));
        let loaded = try_join_all(loads).await;
        loaded.map(drop).map_err(|error| self.abandon(Reason::NotMine.because(error.to_string())))
    }

    /// Looks up the actors of some operations together, so that the processor waits for all of them at once.
    pub fn footprints(&self, operations: &[Operation]) -> Vec<Footprint> {
        let partition = |operation: &Operation| self.scope.partition(operation.id);
        let mut footprints = Vec::with_capacity(operations.len());
        for run in operations.chunk_by(|first, next| Arc::ptr_eq(partition(first), partition(next))) {
            let memory = partition(&run[0]).memory.lock();
            let slots =
                run.iter().map(|operation| memory.slots.get(&operation.id).inspect(|slot| prefetch(*slot)));
            let actors = slots.map(|slot| slot?.actor.as_ref());
            footprints.extend(actors.map(|actor| actor.map(Actor::approach).unwrap_or_default()));
        }
        footprints
    }

    /// Runs long work that needs no entity.
    pub async fn compute<R: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Context) -> Result<R, ApiError> + Send + 'static,
    ) -> Result<R, ApiError> {
        let context = self.context.clone();
        self.context
            .shard
            .pool
            .run(move || work(&context))
            .await
            .unwrap_or_else(|_| Err(self.abandon(panicked())))
    }

    async fn check_out(&mut self, id: Id) -> Result<(), ApiError> {
        self.find(id).await?.map_err(|missing| match missing {
            Missing::Damaged(reason) => damaged(id, &reason),
            _ => not_found(id),
        })
    }

    async fn find(&mut self, id: Id) -> Result<Result<(), Missing>, ApiError> {
        if let Some(checkout) = self.checkouts.get(&id) {
            return Ok(if matches!(checkout.holder, Holder::Deleted) {
                Err(Missing::Absent)
            } else {
                Ok(())
            });
        }
        loop {
            match Checkout::take(self.scope.partition(id), id, self.context.started) {
                Err(Missing::NotLoaded) => self.prefetch([id]).await?,
                taken => return Ok(taken.map(|checkout| drop(self.checkouts.insert(id, checkout)))),
            }
        }
    }

    /// Ends the whole attempt.
    pub fn abandon(&mut self, fault: Refusal) -> ApiError {
        Code::Unavailable.because(&self.fault.get_or_insert(fault).message)
    }
}

/// `None` when the job panicked.
async fn run_job<R: Send + 'static>(
    holder: Holder,
    context: &Context,
    pool: Option<&Pool>,
    work: impl FnOnce(&mut Kept) -> R + Send + 'static,
) -> Option<(Holder, R)> {
    let mut actor = match holder {
        Holder::New(mut kept) => {
            let in_place = move || {
                let result = work(&mut kept);
                (Holder::New(kept), result)
            };
            return if let Some(pool) = pool { pool.run(in_place).await.ok() } else { Some(in_place()) };
        }
        Holder::Actor(actor) => actor,
        Holder::Asleep | Holder::Deleted => {
            let shard = &context.shard;
            if shard.actors.count() >= shard.settings.max_actors {
                shard.too_many_actors.notify_one();
            }
            Actor::spawn(&shard.actors)
        }
    };
    let result = actor.ask(pool.cloned(), work).await?;
    Some((Holder::Actor(actor), result))
}

pub(crate) fn panicked() -> Refusal {
    Reason::Internal.because("the server met a fault of its own, and nothing was applied")
}

fn not_found(id: Id) -> ApiError {
    ApiError::not_found(id.kind(), &id.to_string())
}

fn damaged(id: Id, reason: &str) -> ApiError {
    let message = format!("the stored {} is damaged and cannot be used: {reason}", id.kind().noun());
    tracing::error!("{message}");
    Code::Unavailable.because(message)
}
