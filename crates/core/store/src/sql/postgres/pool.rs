//! Connections to PostgreSQL, for callers that block.

use crate::{Error, Result};
use deadpool_postgres::{Hook, HookError, Manager, Object, PoolError};
use permit_base::postgres::{DURABLE, TIMEOUT, parse_url};
use std::sync::OnceLock;
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::NoTls;

const POOL_TIMEOUT: Duration = Duration::from_mins(1);

/// A process that hangs with a lock loses it. Every statement has an index, whatever a young
/// table's statistics say, and its plan is kept while the table grows.
const SESSION: &str = "SET search_path = permit; SET lock_timeout = '60s';
    SET idle_in_transaction_session_timeout = '60s';
    SET default_transaction_isolation = 'read committed';
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;";

/// A pool of connections. It connects when a connection is first wanted.
#[derive(Clone)]
pub(crate) struct Pool {
    connections: deadpool_postgres::Pool,
    runtime: &'static Runtime,
}

impl Pool {
    pub fn new(url: &str, size: usize) -> Result<Self> {
        static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
        let start = || Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = RUNTIME.get_or_init(start).as_ref().map_err(unusable)?;
        let manager = match parse_url(url).map_err(Error::Postgres)? {
            (config, Some(tls)) => Manager::new(config, tls),
            (config, None) => Manager::new(config, NoTls),
        };
        let set_up = Hook::async_fn(|client: &mut deadpool_postgres::ClientWrapper, _| {
            Box::pin(async move {
                let settings = format!("{SESSION} {DURABLE}");
                client.batch_execute(&settings).await.map_err(HookError::Backend)
            })
        });
        let connections = deadpool_postgres::Pool::builder(manager)
            .max_size(size)
            .runtime(deadpool_postgres::Runtime::Tokio1)
            .wait_timeout(Some(POOL_TIMEOUT))
            .create_timeout(Some(3 * TIMEOUT))
            .post_create(set_up);
        Ok(Self { connections: connections.build().map_err(unusable)?, runtime })
    }

    pub(super) fn take(&self) -> Result<Object> {
        self.wait(self.connections.get()).map_err(|error| match error {
            PoolError::Backend(error) => error.into(),
            other => unusable(other),
        })
    }

    /// For work that can be done twice, since the server may have gone while a connection was idle.
    pub(super) fn run_with_retry<T>(
        &self,
        work: impl AsyncFn(&Object) -> std::result::Result<T, tokio_postgres::Error>,
    ) -> Result<(Object, T)> {
        let attempt = || {
            let connection = self.take()?;
            match self.wait(work(&connection)) {
                Ok(value) => Ok(Ok((connection, value))),
                Err(error) => {
                    discard(connection);
                    Ok::<_, Error>(Err(Error::from(error)))
                }
            }
        };
        match attempt()? {
            Err(Error::Postgres(_)) => {
                self.connections.retain(|_, _| false);
                attempt()?
            }
            done => done,
        }
    }

    /// The sockets belong to a runtime of our own, so this may be called within any other, or none.
    pub(super) fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        let _ours = self.runtime.enter();
        futures::executor::block_on(tokio::task::unconstrained(work))
    }
}

/// Closes a connection whose state is unknown, which ends its transaction and its locks.
pub(super) fn discard(connection: Object) {
    drop(Object::take(connection));
}

fn unusable(error: impl ToString) -> Error {
    Error::Postgres(error.to_string())
}
