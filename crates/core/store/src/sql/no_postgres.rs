//! Takes the place of the module `postgres` when its feature is off.
//!
//! Its types have no values: making one is an error, so their methods can never be called.

use super::index::Postings;
use super::link::{Columns, Value, Visit};
use super::{Access, Link};
use crate::registry::SignedEntry;
use crate::{Error, Result};
use std::collections::HashMap;
use std::convert::Infallible;
use std::path::Path;
use std::time::Duration;

pub(crate) struct Pool(Infallible);
pub(crate) struct Locks(Infallible);
pub(crate) struct AdvisoryLock(Infallible);
pub(crate) struct RegistryTable(Infallible);
pub(crate) struct Session(Infallible);
pub(crate) struct Transaction<'a>(Infallible, &'a Session);

macro_rules! never_called {
    ($($visibility:vis fn $name:ident $(<$generic:ident>)? ($($argument:ty),*) -> $result:ty;)*) => {
        $($visibility fn $name $(<$generic>)? (&self, $(_: $argument),*) -> $result {
            match self.0 {}
        })*
    };
}

impl Pool {
    pub fn new(_url: &str, _size: usize) -> Result<Self> {
        Err(Error::PostgresNotBuilt)
    }
}

impl Locks {
    pub fn new(_url: &str) -> Result<Self> {
        Err(Error::PostgresNotBuilt)
    }

    never_called! {
        pub fn exclusive(String) -> Result<AdvisoryLock>;
        pub fn shared(String) -> Result<AdvisoryLock>;
        pub fn is_free(&str) -> Result<bool>;
    }
}

impl RegistryTable {
    pub fn new(_url: &str) -> Result<Self> {
        Err(Error::PostgresNotBuilt)
    }

    never_called! {
        pub fn put(&SignedEntry) -> Result<()>;
        pub fn put_if_greater(&SignedEntry) -> Result<bool>;
        pub fn replace_signature(&SignedEntry, &[u8]) -> Result<()>;
        pub fn get(&str, &str) -> Result<Option<SignedEntry>>;
        pub fn of_kind(&str, Option<&str>) -> Result<Vec<SignedEntry>>;
        pub fn everything() -> Result<Vec<SignedEntry>>;
        pub fn remove(&str, &str) -> Result<bool>;
        pub fn remove_all(&str, Option<&str>, i64) -> Result<usize>;
        pub fn scrub(Duration, &mut Option<u64>) -> Result<()>;
    }
}

impl Session {
    pub fn open(pool: &Pool) -> Result<Self> {
        match pool.0 {}
    }

    never_called! {
        pub fn begin(Option<&str>, Access) -> Result<Transaction<'_>>;
        pub fn copy_to(&Path) -> Result<()>;
        pub fn scrub(Duration, &mut Option<u64>) -> Result<()>;
        pub(super) fn execute(&str, &[Value<'_>]) -> Result<u64>;
        pub(super) fn all<T>(&str, &[Value<'_>], impl FnMut(&dyn Columns) -> Result<T>) -> Result<Vec<T>>;
        pub(super) fn each(&str, &[Value<'_>], Visit<'_>) -> Result<()>;
        pub(super) fn postings<T>(&str, impl FnOnce(&dyn Postings) -> T) -> T;
        pub(super) fn hashes(&[i64]) -> Result<HashMap<i64, Vec<u8>>>;
    }
}

impl<'a> Transaction<'a> {
    never_called! {
        pub fn commit() -> Result<()>;
        pub fn version(&str, Option<u64>) -> Result<i64>;
        pub fn wipe() -> Result<()>;
        pub fn check_connection() -> Result<()>;
    }

    pub(super) fn link(&self) -> Link<'a> {
        Link::Postgres(self.1)
    }
}
