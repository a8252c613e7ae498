//! A rig's database, as someone who has nothing else can use it. The whole suite runs on PostgreSQL
//! when `PERMIT_TEST_POSTGRES` holds a server's URL, and on SQLite otherwise.

use crate::rig::Rig;
use postgres::{Client, NoTls};
use rusqlite::backup::Progress;
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::TempDir;

/// So that most statements need only one spelling.
const AS_IN_SQLITE: &str = "
    CREATE OR REPLACE FUNCTION public.zeroblob(n int) RETURNS bytea
    RETURN decode(repeat('00', n), 'hex');
    CREATE OR REPLACE FUNCTION public.replace(bytes bytea, old text, new text) RETURNS bytea
    RETURN decode(replace(encode(bytes, 'escape'), old, new), 'escape');
    SET search_path = permit, permit_anchor, public;";
const DATA: &str = "data";
const ANCHOR: &str = "anchor";

/// Making a database takes longer than most tests, so the emptied ones are used again.
static EMPTIED: Mutex<Vec<String>> = Mutex::new(Vec::new());
const EMPTY: &str = "
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend';
    DROP SCHEMA IF EXISTS permit, permit_anchor, public CASCADE; CREATE SCHEMA public";

/// A throwaway folder, and on PostgreSQL two databases.
pub struct Folder {
    folder: TempDir,
    suffix: String,
    server: Option<String>,
}

impl Folder {
    pub fn new() -> Self {
        let mut folder = Self::on_file();
        folder.server = std::env::var("PERMIT_TEST_POSTGRES").ok();
        let emptied = EMPTIED.lock().unwrap().pop();
        if let Some(suffix) = emptied {
            folder.suffix = suffix;
        } else if let Some(server) = &folder.server {
            let mut client = Client::connect(server, NoTls).unwrap();
            for part in [DATA, ANCHOR] {
                client.batch_execute(&format!("CREATE DATABASE {}", folder.name(part))).unwrap();
            }
        }
        folder
    }

    pub fn on_file() -> Self {
        let folder = TempDir::new().unwrap();
        let suffix = hex::encode(folder.path().file_name().unwrap().as_encoded_bytes());
        Self { folder, suffix, server: None }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn store_table(&self) -> String {
        let urls = self.url(DATA).zip(self.url(ANCHOR));
        urls.map_or(String::new(), |(url, anchor)| {
            format!("[store]\nurl = {url:?}\nanchor_url = {anchor:?}")
        })
    }

    fn name(&self, part: &str) -> String {
        format!("{part}_{}", self.suffix)
    }

    fn url(&self, part: &str) -> Option<String> {
        Some(format!("{}/{}", self.server.as_ref()?.rsplit_once('/')?.0, self.name(part)))
    }

    fn connect(&self, part: &str) -> Option<Client> {
        let mut client = Client::connect(&self.url(part)?, NoTls).unwrap();
        client.batch_execute(AS_IN_SQLITE).unwrap();
        Some(client)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        for part in [DATA, ANCHOR] {
            let Some(mut client) = self.connect(part) else { return };
            client.batch_execute(EMPTY).unwrap();
        }
        EMPTIED.lock().unwrap().push(self.suffix.clone());
    }
}

impl Rig {
    pub fn either<T>(&self, on_sqlite: T, on_postgres: T) -> T {
        if self.folder.server.is_some() { on_postgres } else { on_sqlite }
    }

    pub fn sql(&self, statements: &str) {
        match self.folder.connect(DATA) {
            Some(mut client) => client.batch_execute(statements).unwrap(),
            None => self.file().execute_batch(statements).unwrap(),
        }
    }

    pub fn count(&self, query: &str) -> i64 {
        match self.folder.connect(DATA) {
            Some(mut client) => client.query_one(query, &[]).unwrap().get(0),
            None => self.file().query_row(query, [], |row| row.get(0)).unwrap(),
        }
    }

    pub fn texts(&self, table: &str) -> Vec<Option<String>> {
        let query = |column| format!("SELECT {column} FROM {table} ORDER BY key");
        if let Some(mut client) = self.folder.connect(DATA) {
            let rows = client.query(&query("convert_from(text, 'UTF8')"), &[]).unwrap();
            return rows.iter().map(|row| row.get(0)).collect();
        }
        let file = self.file();
        let mut statement = file.prepare(&query("text")).unwrap();
        statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    /// Runs `work` while a transaction that has read the tables stays open.
    pub fn while_reading(&self, work: impl FnOnce()) {
        let read = "SELECT count(*) FROM readable";
        if let Some(mut client) = self.folder.connect(DATA) {
            client
                .batch_execute(&format!("BEGIN ISOLATION LEVEL REPEATABLE READ; {read}"))
                .unwrap();
            work();
            return client.batch_execute("COMMIT").unwrap();
        }
        let file = self.file();
        file.execute_batch(&format!("BEGIN; {read}")).unwrap();
        work();
    }

    pub fn file(&self) -> rusqlite::Connection {
        assert!(self.either(true, false), "this takes Rig::on_file");
        rusqlite::Connection::open(self.home.database_path()).unwrap()
    }

    /// The home, and the folders in which PostgreSQL keeps this rig's tables.
    pub fn folders(&self) -> Vec<PathBuf> {
        let query = "SELECT current_setting('data_directory') || '/base/' || oid
                     FROM pg_database WHERE datname = current_database()";
        let on_server = [DATA, ANCHOR].into_iter().filter_map(|part| self.folder.connect(part));
        let on_server = on_server.map(|mut client| {
            client.batch_execute("CHECKPOINT").unwrap();
            client.query_one(query, &[]).unwrap().get::<_, String>(0).into()
        });
        on_server.chain([self.home.root().into()]).collect()
    }

    pub fn copy_database(&self, name: &str) -> PathBuf {
        let copy = self.folder.path().join(name);
        match self.folder.connect(DATA) {
            Some(client) => std::fs::write(&copy, dump(client)).unwrap(),
            None => self.file().backup("main", &copy, None::<fn(Progress)>).unwrap(),
        }
        copy
    }

    /// Replaces the database's contents in place.
    pub fn put_back(&self, copy: &Path) {
        match self.folder.connect(DATA) {
            Some(client) => load(client, &std::fs::read(copy).unwrap(), ""),
            None => self.file().restore("main", copy, None::<fn(Progress)>).unwrap(),
        }
    }

    /// Likewise, for one table or the tables of one search index.
    pub fn put_back_table(&self, copy: &Path, table: &str) {
        if let Some(client) = self.folder.connect(DATA) {
            return load(client, &std::fs::read(copy).unwrap(), table);
        }
        let parts = if table == "readable_index" {
            &["_data", "_idx", "_docsize", "_recent"][..]
        } else {
            &[""]
        };
        let replace = |part| {
            format!(
                "DELETE FROM {table}{part}; INSERT INTO {table}{part} SELECT * FROM copy.{table}{part};"
            )
        };
        self.sql(&format!(
            "ATTACH '{}' AS copy; {}",
            copy.display(),
            String::from_iter(parts.iter().map(replace))
        ));
    }

    pub fn anchor(&self) -> Vec<u8> {
        self.folder.connect(ANCHOR).map_or_else(|| std::fs::read(self.anchor_path()).unwrap(), dump)
    }

    pub fn put_back_anchor(&self, anchor: &[u8]) {
        match self.folder.connect(ANCHOR) {
            Some(client) => load(client, anchor, ""),
            None => std::fs::write(self.anchor_path(), anchor).unwrap(),
        }
    }

    pub fn remove_anchor(&self) {
        match self.folder.connect(ANCHOR) {
            Some(mut client) => client.batch_execute("DELETE FROM registry").unwrap(),
            None => std::fs::remove_file(self.anchor_path()).unwrap(),
        }
    }

    fn anchor_path(&self) -> PathBuf {
        self.home.root().join("checkpoints/owner")
    }
}

fn dump(mut client: Client) -> Vec<u8> {
    let tables = "SELECT tablename::text FROM pg_tables WHERE schemaname LIKE 'permit%'";
    let tables = client.query(tables, &[]).unwrap().into_iter().map(|row| {
        let (table, mut rows): (String, _) = (row.get(0), String::new());
        client
            .copy_out(&format!("COPY {table} TO STDOUT"))
            .unwrap()
            .read_to_string(&mut rows)
            .unwrap();
        (table, rows)
    });
    serde_json::to_vec(&BTreeMap::from_iter(tables)).unwrap()
}

fn load(mut client: Client, dump: &[u8], only: &str) {
    let mut transaction = client.transaction().unwrap();
    let tables: BTreeMap<String, String> = serde_json::from_slice(dump).unwrap();
    for (table, rows) in tables.iter().filter(|(table, _)| only.is_empty() || *table == only) {
        transaction.batch_execute(&format!("DELETE FROM {table}")).unwrap();
        let mut writer = transaction.copy_in(&format!("COPY {table} FROM STDIN")).unwrap();
        writer.write_all(rows.as_bytes()).unwrap();
        writer.finish().unwrap();
    }
    transaction.commit().unwrap();
}
