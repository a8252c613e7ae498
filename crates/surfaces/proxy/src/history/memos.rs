//! The engine's memos, behind a bounded cache of those that it has verified.

use crate::fault::Result;
use hashlink::LruCache;
use permit_engine::Memory;
use permit_kernel::{Handle, ToolResult};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const CACHE_BYTES: usize = 32 << 20;
/// About what an entry takes beside its text.
const ENTRY_BYTES: usize = 128;

pub(crate) type Memo = Option<Arc<str>>;

pub(crate) struct Memos {
    pub memory: Memory,
    cache: Mutex<Cache>,
}

struct Cache {
    entries: LruCache<String, Arc<str>>,
    bytes: usize,
    /// [`Memory::erasures`] when the entries were read.
    erasures: u64,
}

impl Memos {
    pub fn new(memory: Memory) -> Self {
        Self { memory, cache: Mutex::new(Cache::new(0)) }
    }

    /// Call it as a request begins, so that no erased text goes back to the model from here.
    pub fn drop_erased(&self) -> Result<()> {
        let (erasures, mut cache) = (self.memory.erasures()?, self.cache());
        if cache.erasures != erasures {
            *cache = Cache::new(erasures);
        }
        Ok(())
    }

    /// One memo for each key, in at most one transaction. No key finds nothing.
    pub fn find(&self, keys: impl Iterator<Item = Option<String>>) -> Result<Vec<Memo>> {
        let keys: Vec<_> = keys.collect();
        let mut found: Vec<Memo> = {
            let mut cache = self.cache();
            keys.iter().map(|key| cache.entries.get(key.as_ref()?).cloned()).collect()
        };
        let missed = keys.into_iter().zip(&mut found).filter(|(_, memo)| memo.is_none());
        let (keys, places): (Vec<_>, Vec<_>) =
            missed.filter_map(|(key, memo)| Some((key?, memo))).unzip();
        for ((value, key), place) in self.read(&keys)?.into_iter().zip(keys).zip(places) {
            *place = value.map(|value| self.cache().insert(key, value.into()));
        }
        Ok(found)
    }

    /// Past the cache, for memos that another process may have replaced.
    pub fn read(&self, keys: &[String]) -> Result<Vec<Option<String>>> {
        Ok(if keys.is_empty() { Vec::new() } else { self.memory.kept(keys)? })
    }

    pub fn keep(&self, memos: Vec<(String, String)>) -> Result<()> {
        if !memos.is_empty() {
            self.memory.keep(&memos)?;
        }
        for (key, value) in memos {
            self.cache().insert(key, value.into());
        }
        Ok(())
    }

    /// The reply to a call that the client ran. Only the first results count.
    pub fn deliver(&self, handle: Handle, results: Vec<ToolResult>) -> Result<String> {
        let key = handle.to_string();
        if let Some(reply) = self.cache().entries.get(&key) {
            return Ok(reply.to_string());
        }
        let reply = self.memory.deliver(handle, results)?;
        self.cache().insert(key, reply.as_str().into());
        Ok(reply)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Cache {
    fn new(erasures: u64) -> Self {
        Self { entries: LruCache::new_unbounded(), bytes: 0, erasures }
    }

    fn insert(&mut self, key: String, value: Arc<str>) -> Arc<str> {
        self.bytes += ENTRY_BYTES + value.len();
        if let Some(replaced) = self.entries.insert(key, value.clone()) {
            self.bytes -= ENTRY_BYTES + replaced.len();
        }
        while self.bytes > CACHE_BYTES
            && let Some((_, oldest)) = self.entries.remove_lru()
        {
            self.bytes -= ENTRY_BYTES + oldest.len();
        }
        value
    }
}
