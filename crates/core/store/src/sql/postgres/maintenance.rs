//! Work on all the tables at once: a copy as a SQLite file, and the rewrite after an erasure.

use super::Session;
use super::pool::Pool;
use crate::erasure::SCRUB_TIMEOUT;
use crate::sql::link::Columns;
use crate::sql::{Access, Link, sqlite};
use crate::{Error, Result};
use std::path::Path;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(50);
/// By default a standby says only every ten seconds what it still needs.
const STANDBY_REPORT_WAIT: Duration = Duration::from_secs(15);

/// Each table, with the columns that SQLite's has.
const COPIED: [(&str, &str); 12] = [
    ("users", "*"),
    ("sets", "*"),
    ("log", "*"),
    ("readable", "*"),
    ("untrusted", r#"key, "user", id, record, handle, origin, day, salt, text, about, extra"#),
    ("import_sizes", "*"),
    ("events", "*"),
    ("vector_models", "*"),
    ("readable_vectors", "*"),
    ("readable_codes", "*"),
    ("untrusted_vectors", "*"),
    ("untrusted_codes", "*"),
];
const INDEXES: [&str; 2] = ["readable_index", "untrusted_index"];

/// While one of these is open, a rewrite keeps the deleted rows. A writer in any database counts,
/// because the rewrite's own snapshot starts at the server's oldest.
const OLDER_TRANSACTIONS: &str = "SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND age(backend_xmin) >= age($1::text::xid8::xid)
    OR pg_snapshot_xmin(pg_current_snapshot()) <= $1::text::xid8";
/// Likewise while a standby needs them, by a slot or without. Each has its slot's name, and whether
/// it is connected. One with no slot has no database.
const OLDER_STANDBYS: &str = "SELECT slot_name::text, active FROM pg_replication_slots
    WHERE age(xmin) >= age($1::text::xid8::xid)
    UNION ALL SELECT NULL, true FROM pg_stat_activity
    WHERE datname IS NULL AND age(backend_xmin) >= age($1::text::xid8::xid) ORDER BY 2";
/// A rewrite freezes a table up to the oldest transaction whose deleted rows it had to keep.
const KEPT_DELETED_ROWS: &str = "SELECT FROM pg_class
    WHERE oid = ANY ($2::text[]::regclass[]) AND age(relfrozenxid) > age($1::text::xid8::xid)";

impl Session {
    /// It copies what is there, and leaves out a table that cannot be read.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        let source = self.begin(None, Access::Read)?;
        let file = sqlite::File::open(path)?;
        let target = file.begin(Access::Write)?;
        for (table, columns) in COPIED {
            copy(source.link(), &format!("SELECT {columns} FROM {table}"), target.link(), table)?;
        }
        for name in INDEXES {
            let blocks = format!(
                "SELECT key, string_agg(token, ' ' ORDER BY place) AS text
                 FROM {name}, unnest(places) AS place GROUP BY key"
            );
            copy(source.link(), &blocks, target.link(), &format!("{name} (rowid, tokens)"))?;
        }
        target.commit()?;
        file.close_as_one_file()
    }

    pub fn scrub(self, timeout: Duration, after: &mut Option<u64>) -> Result<()> {
        let tables = COPIED.iter().map(|(table, _)| *table).chain(INDEXES);
        let holding_content =
            Vec::from_iter(tables.filter(|it| !["users", "sets", "log"].contains(it)));
        rewrite(&self.pool, "permit", &holding_content, timeout, after)
    }
}

/// Each table is locked while it is rewritten. The write-ahead log is beyond our reach.
///
/// `after` is a transaction that began after the rows were deleted. The first attempt sets it, so
/// that a later one need not wait for a standby to catch up all over again.
pub(super) fn rewrite(
    pool: &Pool,
    schema: &str,
    tables: &[&str],
    timeout: Duration,
    after: &mut Option<u64>,
) -> Result<()> {
    let started = Instant::now();
    let (connection, now) = pool.run_with_retry(async |it| {
        it.query_one("SELECT pg_current_xact_id()::text::bigint", &[]).await
    })?;
    let now = now.try_get::<_, i64>(0)?.cast_unsigned();
    let after = after.insert(after.map_or(now, |after| after.min(now))).to_string();
    loop {
        if let Some(standby) = pool.wait(connection.query(OLDER_STANDBYS, &[&after]))?.first() {
            // Only an erasure itself waits that long, and not for one that is away.
            let waits = timeout >= SCRUB_TIMEOUT && standby.try_get(1)?;
            if !waits || started.elapsed() >= timeout + STANDBY_REPORT_WAIT {
                return Err(Error::HeldForStandby(standby.try_get(0)?));
            }
        } else if pool.wait(connection.query(OLDER_TRANSACTIONS, &[&after]))?.is_empty() {
            break;
        } else if started.elapsed() >= timeout {
            return Err(Error::StillRead);
        }
        std::thread::sleep(POLL);
    }
    // VACUUM passes over somebody else's table with no more than a warning.
    let foreign =
        "SELECT FROM pg_tables WHERE schemaname = $1 AND NOT pg_has_role(tableowner, 'USAGE')";
    if !pool.wait(connection.query(foreign, &[&schema]))?.is_empty() {
        return Err(Error::Postgres(
            "this role does not own the tables, so it cannot rewrite them".into(),
        ));
    }
    let tables = Vec::from_iter(tables.iter().map(|table| format!("{schema}.{table}")));
    pool.wait(connection.batch_execute(&format!("VACUUM FULL {}", tables.join(", "))))?;
    match pool.wait(connection.query(KEPT_DELETED_ROWS, &[&after, &tables]))?.is_empty() {
        true => Ok(()),
        false => Err(Error::StillRead),
    }
}

fn copy(source: Link<'_>, query: &str, target: Link<'_>, into: &str) -> Result<()> {
    let copied = source.each(query, &[], &mut |row: &dyn Columns| {
        let values = Vec::from_iter((0..row.width()).map(|column| row.get(column)));
        let marks = vec!["?"; values.len()].join(", ");
        target.execute(&format!("INSERT OR IGNORE INTO {into} VALUES ({marks})"), &values)?;
        Ok(true)
    });
    crate::admin::default_if_damaged(copied)
}
