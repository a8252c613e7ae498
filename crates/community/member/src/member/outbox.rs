//! The member's signed records that the log does not hold yet.

use super::Member;
use crate::{Act, Chain, Entry, Error, Replica, Result, WRITE_ENTRIES};
use permit_kernel::Datum;
use rusqlite::params;

impl Member {
    /// How far the personal log has been searched for things to share.
    pub fn cursor(&self) -> Result<u64> {
        cursor(&self.replica)
    }

    /// `find` gets the cursor, and gives the next one with what lay between. Both are kept in one
    /// commit, so no crash loses a verdict or signs it twice.
    pub fn post<E: From<Error>>(
        &mut self,
        find: impl FnOnce(u64) -> Result<(u64, Vec<(Act, Option<Datum>)>), E>,
    ) -> Result<(), E> {
        let secret = &self.membership.secret;
        let community = self.membership.community;
        self.replica.write(|replica| {
            let (next, acts) = find(cursor(replica)?)?;
            let last = entries(replica, "DESC", 1)?.pop().map(|entry| entry.next());
            let logged = replica.identity(secret.key())?.map(|identity| identity.chain);
            let mut chain: Chain = last.or(logged).unwrap_or_default();
            for (act, text) in acts {
                let entry = Entry::sign(secret, community, chain, act, text);
                let row = params![chain.sequence.cast_signed(), entry.record(), entry.text_bytes()];
                replica
                    .db
                    .execute("INSERT INTO outbox VALUES (?, ?, ?, NULL)", row)
                    .map_err(Error::from)?;
                chain = entry.next();
            }
            let moved = replica.db.execute("UPDATE standing SET cursor = ?", [next.cast_signed()]);
            Ok(moved.map(drop).map_err(Error::from)?)
        })
    }

    pub fn waiting(&self) -> Result<u32> {
        let mut query = self.replica.db.prepare_cached("SELECT count(*) FROM outbox")?;
        Ok(query.query_row([], |row| row.get(0))?)
    }

    /// What it has agreed to publish, and the log does not hold yet.
    pub fn waiting_texts(&self) -> Result<Vec<Datum>> {
        let waiting = entries(&self.replica, "ASC", u32::MAX)?;
        Ok(waiting.into_iter().filter_map(|entry| entry.text).collect())
    }

    /// The oldest, as many as one request takes.
    pub(super) fn unsent(&self) -> Result<Vec<Entry>> {
        entries(&self.replica, "ASC", WRITE_ENTRIES as u32)
    }
}

/// Removes a record of this member's key that the log holds. False if the outbox has another in
/// its place.
pub(super) fn remove_logged(replica: &Replica, logged: &Entry) -> Result<bool> {
    let row = params![logged.chain.sequence.cast_signed(), logged.record()];
    replica
        .db
        .prepare_cached("DELETE FROM outbox WHERE sequence = ? AND record = ?")?
        .execute(row)?;
    let mut other = replica.db.prepare_cached("SELECT 1 FROM outbox WHERE sequence = ?")?;
    Ok(!other.exists([logged.chain.sequence.cast_signed()])?)
}

/// Notes that the server was offered the oldest record, and says whether a whole epoch has passed
/// since it first was.
pub(super) fn is_overdue(replica: &Replica) -> Result<bool> {
    let sql = "UPDATE outbox SET offered = coalesce(offered, ?1)
               WHERE sequence = (SELECT min(sequence) FROM outbox) RETURNING offered + 2 <= ?1";
    let mut update = replica.db.prepare(sql)?;
    Ok(update.query_map([replica.epoch()], |row| row.get(0))?.next().transpose()?.unwrap_or(false))
}

fn cursor(replica: &Replica) -> Result<u64> {
    let mut query = replica.db.prepare_cached("SELECT cursor FROM standing")?;
    // With its file lost, a member shares nothing of the past.
    Ok(query
        .query_row([], |row| row.get::<_, Option<i64>>(0))?
        .map_or(u64::MAX, i64::cast_unsigned))
}

fn entries(replica: &Replica, order: &str, limit: u32) -> Result<Vec<Entry>> {
    let sql = format!("SELECT record, text FROM outbox ORDER BY sequence {order} LIMIT ?");
    let mut query = replica.db.prepare_cached(&sql)?;
    let parse = |row: &rusqlite::Row<'_>| {
        Ok(Entry::parse(&row.get::<_, Vec<u8>>(0)?, &row.get::<_, Vec<u8>>(1)?)?)
    };
    query.query_and_then([limit], parse)?.collect()
}
