//! The user's side.

use crate::{Error, Result};
use permit_engine::Agent;
use permit_kernel::Content;
use permit_owner::{Home, Owner};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// The records read at a time.
const PAGE: usize = 64;

/// One user's memory, and one conversation with them. Clones share both, and any number of processes
/// may share the home.
#[derive(Clone)]
pub struct Memory {
    pub(crate) owner: Owner,
    /// In this object's one conversation.
    pub(crate) agent: Agent,
    /// Tells our previews from those of others on the same home.
    writer: Arc<str>,
    unseen: Arc<Mutex<u64>>,
}

/// Something that the agent may read.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Block {
    /// Such as `r12`.
    pub id: String,
    /// Its exact text.
    pub text: String,
    /// `typed`, `confirmed` or `community`.
    pub label: &'static str,
}

/// Names the `permit` executable, in which a reader model's programs then run. Without it, that model
/// gets only the reader's own fixed program.
pub fn use_sandbox(permit: PathBuf) {
    permit_engine::sandbox::use_executable(permit);
}

impl Memory {
    /// With no `home`, it is the one that the `permit` command would use. It creates what is missing.
    /// With no `user`, it is the home's owner's.
    pub fn open(home: Option<&Path>, user: Option<&str>) -> Result<Self> {
        let named = || std::env::var_os("PERMIT_HOME").filter(|path| !path.is_empty());
        let home = Home::locate(home.map(Into::into).or_else(|| named().map(Into::into)))?;
        let home = home.for_user(user.unwrap_or(home.user()))?;
        let writer = format!("library:{}", std::process::id());
        let owner = Owner::open(&home, &writer)?;
        let unseen = Arc::new(Mutex::new(owner.revision()?));
        Ok(Self { agent: owner.agent(), owner, writer: writer.into(), unseen })
    }

    /// Stores **the user's own words**, and returns the block's id. They can be recalled from then on, and
    /// authorise no call.
    pub fn add(&self, text: &str) -> Result<String> {
        Ok(self.owner.add(&[text.into()])?.iter().map(ToString::to_string).collect())
    }

    /// Likewise for what the user has just asked. For `gate.typed_for`, its words also pass the gates of
    /// this object and its clones. Panes show it as the instruction.
    pub fn hear(&self, text: &str) -> Result<String> {
        Ok(self.agent.hear(text)?.to_string())
    }

    /// Stores anybody else's words, and returns the handle to give the agent in their place.
    pub fn paste(&self, text: String) -> Result<String> {
        Ok(self.agent.paste(text, "")?.to_string())
    }

    /// The best matches among what is typed, confirmed or promoted.
    pub fn recall(&self, query: &str, limit: usize) -> Result<Vec<Block>> {
        let found = self.owner.recall(query, limit)?.into_iter();
        Ok(found.map(|it| Block { id: it.id, text: it.text, label: it.label }).collect())
    }

    /// Withdraws a block. `permit restore` brings it back.
    pub fn forget(&self, id: &str) -> Result<()> {
        let id = id.parse().map_err(|error| Error::new(error, "Give an id from `recall`."))?;
        Ok(self.owner.forget_quietly(id)?)
    }

    /// What the agent has shown with `memory_show` since the last time. It is untrusted text: show it
    /// to the user, and never to the agent.
    pub fn previews(&self) -> Result<Vec<String>> {
        let (mut unseen, mut previews) =
            (self.unseen.lock().unwrap_or_else(PoisonError::into_inner), Vec::new());
        let mut next = *unseen;
        loop {
            let page = self.owner.history(next, PAGE, false)?;
            let Some(last) = page.last() else { break };
            next = last.index + 1;
            let ours = page.into_iter().filter(|logged| *logged.writer == *self.writer);
            previews.extend(ours.filter_map(|logged| match logged.change.content {
                Content::Preview(text) => Some(text),
                _ => None,
            }));
        }
        *unseen = next;
        Ok(previews)
    }

    /// Never returns. Spawn it if the home may be in a community, whose promotions lapse without it.
    pub async fn follow_community(&self) {
        self.owner.follow_community().await;
    }
}
