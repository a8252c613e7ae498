//! The engine's memos, behind a bounded cache of those that it has verified.

use crate::error::Result;
use hashlink::LruCache;
use permit_engine::{Agent, SentReply, SurfaceKey};
use permit_kernel::{Handle, ToolResult};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const CACHE_BYTES: usize = 32 << 20;
/// About what an entry takes beside its text.
const ENTRY_BYTES: usize = 128;
/// Replies to handed-over calls that are cached. Each is a handle and a few words.
const DELIVERIES: usize = 100_000;

/// The text under a key, if there is any.
pub(crate) type Memo = Option<Arc<str>>;

/// One user's memos, and the agent that they are read through.
pub(crate) struct Memos {
    pub agent: Agent,
    cache: Mutex<Cache>,
}

struct Cache {
    entries: LruCache<SurfaceKey, Arc<str>>,
    deliveries: LruCache<Handle, SentReply>,
    bytes: usize,
    /// The count of erasures when the entries were read.
    erasures: u64,
}

impl Memos {
    pub fn new(agent: Agent) -> Self {
        Self { agent, cache: Mutex::new(Cache::new(0)) }
    }

    /// Call it as a request begins, so that no erased text goes back to the model from here.
    pub fn drop_erased(&self) -> Result<()> {
        let erasures = self.agent.memos().erasures()?;
        let mut cache = self.cache();
        if cache.erasures != erasures {
            *cache = Cache::new(erasures);
        }
        Ok(())
    }

    /// One memo for each key, in at most one transaction. No key finds nothing.
    pub fn find(&self, keys: impl Iterator<Item = Option<SurfaceKey>>) -> Result<Vec<Memo>> {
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
    pub fn read(&self, keys: &[SurfaceKey]) -> Result<Vec<Option<String>>> {
        Ok(if keys.is_empty() { Vec::new() } else { self.agent.memos().read(keys)? })
    }

    pub fn keep(&self, memos: Vec<(SurfaceKey, String)>) -> Result<()> {
        if !memos.is_empty() {
            self.agent.memos().keep(&memos)?;
        }
        for (key, value) in memos {
            self.cache().insert(key, value.into());
        }
        Ok(())
    }

    /// The reply to a call that the client ran. Only the first results count.
    pub fn deliver(
        &self,
        handle: Handle,
        results: Vec<ToolResult>,
        marks_failures: bool,
    ) -> Result<SentReply> {
        if let Some(reply) = self.cache().deliveries.get(&handle) {
            return Ok(reply.clone());
        }
        let reply = self.agent.handovers().deliver(handle, results, marks_failures)?;
        self.cache().deliveries.insert(handle, reply.clone());
        Ok(reply)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Cache {
    fn new(erasures: u64) -> Self {
        Self {
            entries: LruCache::new_unbounded(),
            deliveries: LruCache::new(DELIVERIES),
            bytes: 0,
            erasures,
        }
    }

    fn insert(&mut self, key: SurfaceKey, value: Arc<str>) -> Arc<str> {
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
