//! The log in PostgreSQL. The lock on its one row of `community_head` orders all servers' writes.

use super::{ADVANCE, Batch, DROP_TEXT, HEAD, Head, KEEP_TEXT, Log, READ, schema};
use crate::{Error, Result};
use permit_base::postgres::{DURABLE, parse_url};
use permit_member::Entry;
use postgres::{Client, Config, NoTls, Row, Statement};

/// A server that hangs with the lock loses it.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '30s';
    SET default_transaction_isolation = 'read committed';";
const APPEND: &str = "INSERT INTO community_log
    SELECT $1::bigint + place - 1, record, item FROM unnest($2::bytea[], $3::bytea[]) WITH ORDINALITY AS new (record, item, place)";

pub(crate) struct Postgres {
    url: String,
    session: Option<Session>,
}

struct Session {
    client: Client,
    is_locked: bool,
    head: Statement,
    lock: Statement,
    read: Statement,
    append: Statement,
    advance: Statement,
}

impl Postgres {
    pub fn at(url: &str) -> Self {
        Self { url: url.into(), session: None }
    }

    fn connect(&self) -> Result<Client> {
        let (config, tls) = parse_url(&self.url)
            .map_err(|why| Error::Database(format!("PostgreSQL cannot be used: {why}")))?;
        let mut client = match tls {
            Some(tls) => Config::from(config).connect(tls)?,
            None => Config::from(config).connect(NoTls)?,
        };
        client.batch_execute(&format!("{SESSION} {DURABLE}"))?;
        Ok(client)
    }

    /// A session that has failed is dropped, and the next use connects anew.
    fn with<T>(&mut self, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => Session::prepare(self.connect()?)?,
        };
        let value = work(&mut session)?;
        self.session = Some(session);
        Ok(value)
    }

    /// For the first statement of some work, since the database may have restarted while we were idle.
    fn with_retry<T>(&mut self, work: impl Fn(&mut Session) -> Result<T>) -> Result<T> {
        let was_connected = self.session.is_some();
        self.with(&work).or_else(|error| if was_connected { self.with(&work) } else { Err(error) })
    }
}

impl Session {
    fn prepare(mut client: Client) -> Result<Self> {
        Ok(Self {
            is_locked: false,
            head: client.prepare(HEAD)?,
            lock: client.prepare(&format!("{HEAD} FOR UPDATE"))?,
            read: client.prepare(READ)?,
            append: client.prepare(APPEND)?,
            advance: client.prepare(ADVANCE)?,
            client,
        })
    }
}

impl Log for Postgres {
    fn create(&mut self) -> Result<()> {
        Ok(self.connect()?.batch_execute(&format!(
            "{} CREATE TABLE IF NOT EXISTS community_log (position BIGINT PRIMARY KEY, record BYTEA NOT NULL, item BYTEA);
             INSERT INTO community_head VALUES (1, 0, '') ON CONFLICT DO NOTHING",
            schema("BYTEA")
        ))?)
    }

    fn head(&mut self) -> Result<Head> {
        self.with_retry(|Session { client, head, .. }| head_in(&client.query_one(&*head, &[])?))
    }

    fn lock(&mut self) -> Result<Head> {
        self.with_retry(|Session { client, lock, is_locked, .. }| {
            client.batch_execute("BEGIN")?;
            *is_locked = true;
            head_in(&client.query_one(&*lock, &[])?)
        })
    }

    fn read(&mut self, start: u64, end: u64) -> Result<Vec<u8>> {
        self.with(|Session { client, read, .. }| {
            let mut page = Vec::new();
            for row in client.query(&*read, &[&start.cast_signed(), &end.cast_signed()])? {
                let text: Option<&[u8]> = row.try_get(1)?;
                Entry::frame(row.try_get(0)?, text.unwrap_or_default(), &mut page);
            }
            Ok(page)
        })
    }

    fn commit(&mut self, Batch { records, items, texts }: Batch, head: Head) -> Result<()> {
        self.with(|Session { client, append, advance, is_locked, .. }| {
            if !std::mem::take(is_locked) {
                return Err(Error::Database("the connection broke, and its lock with it".into()));
            }
            let size = head.size.cast_signed();
            client.execute(&*append, &[&(size - records.len() as i64), &records, &items])?;
            for (item, text) in texts {
                match text {
                    Some(text) => client.execute(KEEP_TEXT, &[&&item.0[..], &text])?,
                    None => client.execute(DROP_TEXT, &[&&item.0[..]])?,
                };
            }
            client.execute(&*advance, &[&size, &head.seal])?;
            Ok(client.batch_execute("COMMIT")?)
        })
    }

    fn release(&mut self) {
        self.session.take_if(|Session { client, is_locked, .. }| {
            std::mem::take(is_locked) && client.batch_execute("ROLLBACK").is_err()
        });
    }
}

fn head_in(row: &Row) -> Result<Head> {
    Head::read(row.try_get(0)?, row.try_get(1)?, row.try_get(2)?)
}
