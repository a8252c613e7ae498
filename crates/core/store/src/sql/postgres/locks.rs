//! Advisory locks. The server drops them when their process dies, as a system does a file's.

use super::pool::{Pool, discard};
use crate::Result;
use deadpool_postgres::Object;
use std::sync::{Arc, Mutex, PoisonError};

pub(super) const LOCK_ALL_WRITES: &str = "SELECT pg_advisory_xact_lock(hashtext('permit all'), 0)";
pub(super) const LOCK_USERS_WRITES: &str =
    "SELECT pg_advisory_xact_lock_shared(hashtext('permit all'), 0),
    pg_advisory_xact_lock(hashtext('permit writes'), hashtext($1))";

const KEY: &str = "(hashtext('permit'), hashtext($1))";
const CONNECTIONS: usize = 8;

/// The connections on which a site's named locks are held.
pub(crate) struct Locks {
    pool: Pool,
    /// All of this process's shared locks are on one connection, which counts them.
    sharing: Mutex<Option<Arc<Object>>>,
}

/// A lock that this process holds. Dropping it unlocks.
pub(crate) struct AdvisoryLock {
    pool: Pool,
    name: String,
    connection: Option<Arc<Object>>,
    unlock: &'static str,
}

impl Locks {
    pub fn new(url: &str) -> Result<Self> {
        Ok(Self { pool: Pool::new(url, CONNECTIONS)?, sharing: Mutex::default() })
    }

    pub fn exclusive(&self, name: String) -> Result<AdvisoryLock> {
        let sql = format!("SELECT pg_advisory_lock{KEY}");
        let (connection, _) =
            self.pool.run_with_retry(async |it| it.execute(&sql, &[&name]).await)?;
        Ok(self.held(name, connection.into(), "pg_advisory_unlock"))
    }

    pub fn shared(&self, name: String) -> Result<AdvisoryLock> {
        let sql = format!("SELECT pg_advisory_lock_shared{KEY}");
        let mut sharing = self.sharing.lock().unwrap_or_else(PoisonError::into_inner);
        let takes_it = |it: &Arc<Object>| self.pool.wait(it.execute(&sql, &[&name])).is_ok();
        let connection = match sharing.take().filter(takes_it) {
            Some(connection) => connection,
            None => self.pool.run_with_retry(async |it| it.execute(&sql, &[&name]).await)?.0.into(),
        };
        *sharing = Some(connection.clone());
        Ok(self.held(name, connection, "pg_advisory_unlock_shared"))
    }

    pub fn is_free(&self, name: &str) -> Result<bool> {
        let sql = format!(
            "SELECT CASE WHEN pg_try_advisory_lock{KEY} THEN pg_advisory_unlock{KEY} ELSE FALSE END"
        );
        Ok(self.pool.run_with_retry(async |it| it.query_one(&sql, &[&name]).await?.try_get(0))?.1)
    }

    fn held(&self, name: String, connection: Arc<Object>, unlock: &'static str) -> AdvisoryLock {
        AdvisoryLock { pool: self.pool.clone(), name, connection: Some(connection), unlock }
    }
}

impl Drop for AdvisoryLock {
    fn drop(&mut self) {
        let sql = format!("SELECT {}{KEY}", self.unlock);
        if let Some(connection) = self.connection.take()
            && self.pool.wait(connection.execute(&sql, &[&self.name])).is_err()
            && let Some(connection) = Arc::into_inner(connection)
        {
            discard(connection);
        }
    }
}
