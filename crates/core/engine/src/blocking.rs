//! Blocking work on an async thread.

use tokio::runtime::{Handle, RuntimeFlavor};

/// Runs `work` without holding up other tasks, as a commit that waits for another process would.
pub fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}
