//! Spreads a vector's blocks over the cores.
//!
//! The threads last for one step. So nothing spins between steps, and the system's scheduler gives a quick vector
//! its turn beside a slow one, which a shared pool's queue would not.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Starting a thread, and moving games to its core's cache, costs about a tenth of this.
const WORK_FOR_A_THREAD: Duration = Duration::from_millis(3);

/// Asking reads several files.
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// The results are in the order of `items`. The first is timed, to learn how many threads the rest are worth.
pub fn map<T, R: Send>(
    mut items: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let started = Instant::now();
    let first = items.next().map(&work);
    let worth = started.elapsed().as_nanos() * items.len() as u128 / WORK_FOR_A_THREAD.as_nanos();
    let threads = (worth as usize).min(items.len()).min(*CORES);

    let queue = Mutex::new(items.enumerate());
    let take = || queue.lock().next();
    let share = || std::iter::from_fn(take).map(|(place, item)| (place, work(item))).collect::<Vec<_>>();
    let mut rest = std::thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(share)).collect();
        let mut done = share();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    rest.sort_unstable_by_key(|(place, _)| *place);
    first.into_iter().chain(rest.into_iter().map(|(_, result)| result)).collect()
}
