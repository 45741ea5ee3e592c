//! The one kind of actor. It keeps an entity, and runs the jobs that it is sent.
//!
//! Only the holder of an entity's lock sends it anything, and waits for each answer, so a mailbox never holds more
//! than one message. Actors have no supervisor: a panic ends that actor alone, and the next request restores it.

use std::sync::Arc;

use ractor::{ActorProcessingErr, ActorRef, ActorRuntime};
use simulate_games::prefetch::Span;
use tokio::sync::oneshot;

use crate::entity::AnyEntity;
use crate::pool::Pool;

/// Empty until the first job restores the entity.
pub type Kept = Option<Box<dyn AnyEntity>>;

struct Job {
    run: Box<dyn FnOnce(&mut Kept) + Send>,
    /// Long work leaves the async threads.
    pool: Option<Pool>,
}

struct Keeper;

impl ractor::Actor for Keeper {
    type Msg = Job;
    type State = Kept;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Job>, (): ()) -> Result<Kept, ActorProcessingErr> {
        Ok(None)
    }

    async fn handle(&self, _: ActorRef<Job>, job: Job, kept: &mut Kept) -> Result<(), ActorProcessingErr> {
        let Job { run, pool } = job;
        let Some(pool) = pool else {
            run(kept);
            return Ok(());
        };
        let mut lent = kept.take();
        let work = pool.run(move || {
            run(&mut lent);
            lent
        });
        // Boxed, since this future's size counts in every actor's memory.
        *kept = Box::pin(work).await?;
        Ok(())
    }
}

/// The only reference to an actor, which stops when this is dropped.
pub struct Actor {
    mailbox: ActorRef<Job>,
    footprint: Footprint,
    _census: Census,
}

/// Where an actor's busiest memory lay during its last job.
#[derive(Clone, Copy, Default)]
pub struct Footprint([Span; 3]);

impl Footprint {
    fn of(kept: &Kept) -> Self {
        let [entity, busiest] = kept.as_deref().map(AnyEntity::spans).unwrap_or_default();
        // ractor keeps the state in the future of its message loop.
        Self([Span::of(kept).widened(256, 640), entity, busiest])
    }

    pub fn prefetch(&self) {
        self.0.into_iter().for_each(Span::prefetch);
    }
}

/// Counts the actors that were spawned with it and are still running.
#[derive(Clone, Default)]
pub struct Census(Arc<()>);

impl Census {
    pub fn count(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }
}

impl Actor {
    pub fn spawn(census: &Census) -> Self {
        let (mailbox, _) =
            ActorRuntime::spawn_instant(None, Keeper, ()).expect("only a taken name stops a spawn");
        Self { mailbox, footprint: Footprint::default(), _census: census.clone() }
    }

    /// Starts to load its mailbox, and says what else its next job will need.
    pub fn approach(&self) -> Footprint {
        // ractor shows no address, so its part can only be read.
        std::hint::black_box(self.mailbox.get_status());
        self.footprint
    }

    /// `None` when the job panicked.
    pub fn ask<R: Send + 'static>(
        &mut self,
        pool: Option<Pool>,
        job: impl FnOnce(&mut Kept) -> R + Send + 'static,
    ) -> impl Future<Output = Option<R>> {
        let (answer, answered) = oneshot::channel();
        let run = Box::new(move |kept: &mut Kept| {
            let result = job(kept);
            drop(answer.send((result, Footprint::of(kept))));
        });
        // A job that cannot be sent is dropped, which its caller sees.
        drop(self.mailbox.send_message(Job { run, pool }));
        async {
            let result;
            (result, self.footprint) = answered.await.ok()?;
            Some(result)
        }
    }
}

impl Drop for Actor {
    fn drop(&mut self) {
        self.mailbox.stop(None);
    }
}
