//! What only SQLite's own counters and limits can show.

use crate::sql::imports::IMPORT_UP_TO;
use crate::sql::rows::notes_between_sql;
use crate::sql::{Database, Link, Tables};
use crate::{Error, OWNER, Store, admin};
use rusqlite::{Connection, StatementStatus};

/// One note, then an import of this many records.
fn steps(records: u32) -> [i32; 2] {
    let connection = Connection::open_in_memory().unwrap();
    connection.execute_batch(include_str!("schema.sql")).unwrap();
    let fill = r#"WITH RECURSIVE ids (id) AS (SELECT 3 UNION ALL SELECT id + 1 FROM ids LIMIT ?)
        INSERT INTO untrusted (key, user, origin, salt, extra) SELECT 1, 0, 'note', x'00', NULL
        UNION ALL SELECT id, 0, 'import', x'00', '{"structured": {"import": 2}}' FROM ids"#;
    connection.execute(fill, [records]).unwrap();
    let tables = Tables { link: Link::Sqlite(&connection), user: 0 };
    tables.count_imported(1..=u64::MAX, 1).unwrap();
    assert_eq!(tables.import_sizes().unwrap(), [(2, records.into())]);
    assert_eq!(tables.notes_between(0, u64::MAX, 10).unwrap(), [1]);
    let steps = [IMPORT_UP_TO, &notes_between_sql(tables.link)]
        .map(|sql| connection.prepare_cached(sql).unwrap().get_status(StatementStatus::VmStep));

    tables.clear_untrusted(0, 5).unwrap();
    tables.clear_untrusted(4, 6).unwrap();
    assert_eq!(tables.import_sizes().unwrap(), [(2, u64::from(records) - 4)]);
    steps
}

#[test]
fn imports_and_notes_are_listed_as_cheaply_among_100_000_blocks_as_among_ten() {
    let few = steps(10);
    assert!(few.iter().all(|steps| *steps > 0));
    assert_eq!(steps(100_000), few);
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let home = tempfile::tempdir().unwrap();
    let mut store = Store::open(home.path(), OWNER, "test").unwrap();
    let write = |store: &mut Store| store.write(0, |writing| writing.notify("x".repeat(50_000)));
    let allow = |store: &Store, pages: u32| {
        let Database::Sqlite(file) = store.database() else { panic!() };
        file.connection.pragma_update(None, "max_page_count", pages).unwrap();
    };
    write(&mut store).unwrap();
    allow(&store, 1);
    assert!(matches!(write(&mut store), Err(Error::System(permit_base::Error::DiskFull))));
    assert_eq!(store.read(|view| view.history(0, 9, false).len()).unwrap(), 1);
    allow(&store, 1000);
    write(&mut store).unwrap();
    assert!(admin::verify(home.path(), &mut |_, _| {}).unwrap().passed());
}

#[test]
fn a_table_that_has_lost_its_user_column_is_damaged_and_not_empty() {
    let folder = tempfile::tempdir().unwrap();
    let file = super::File::open(&folder.path().join("memory.db")).unwrap();
    let tables = Tables { link: Link::Sqlite(&file.connection), user: 0 };
    assert_eq!(tables.vector_model().unwrap(), None);
    file.connection.execute_batch("ALTER TABLE vector_models RENAME user TO other").unwrap();
    assert!(matches!(tables.vector_model(), Err(Error::Damaged(_))));
}
