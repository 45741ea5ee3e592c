//! Research environments, the quotas that count them, and published suites.

mod environments;
mod quota;
mod suites;

use simulate_common::api::research::ResearchCommand;
use simulate_common::api::{ApiError, Id};

pub use self::environments::expire;
use crate::txn::Txn;

pub async fn execute(
    txn: &mut Txn,
    id: Id,
    makes: Option<Id>,
    command: ResearchCommand,
) -> Result<Vec<u8>, ApiError> {
    match command {
        ResearchCommand::Create { owner, settings } => {
            environments::create(txn, makes.expect("a create has an id"), owner, settings).await
        }
        ResearchCommand::Release { environment } => {
            quota::release(txn, environment).await.map(|()| Vec::new())
        }
        ResearchCommand::Advance(advance) => environments::advance(txn, id, advance).await,
        ResearchCommand::Replay => environments::replay(txn, id).await,
        ResearchCommand::Record => environments::record(txn, id).await,
        ResearchCommand::Close => txn.delete(id).await.map(|()| Vec::new()),
        ResearchCommand::Publish(publication) => suites::publish(txn, publication).await,
        ResearchCommand::ListSuites => suites::list(txn).await,
        ResearchCommand::PublishedRecord { id } => suites::record(txn, id).await,
    }
}
