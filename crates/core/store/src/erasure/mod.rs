//! Destroying content for good. The log keeps its salted commitments, so every root still verifies.

mod destroy;
pub(crate) mod files;
mod fold;
mod left;
pub(crate) mod matcher;
mod near_misses;
mod passages;
mod plan;
mod repeats;

pub use files::old_copies;
pub use left::{Left, Published};

use crate::lineage::{Id, Source};
use crate::{Result, Store, Transaction, View};
use permit_kernel::Handle;
use serde::Serialize;
use std::time::Duration;

/// How long the scrub waits for other processes to finish reading.
pub(crate) const SCRUB_TIMEOUT: Duration = Duration::from_secs(10);
/// The blocks that the notice of an erasure names.
const NAMED_IN_NOTICE: usize = 100;

/// What no erasure reaches, in words for the owner.
pub const BEYOND_REACH: &[&str] = &[
    "backups, exports, imported files, disk snapshots, swap and PostgreSQL's write-ahead log",
    "what a tool, a model provider or the agent's host was already sent",
    "the memory of a `permit chat` that is running, until it ends",
    "parts and paraphrases that the agent wrote in its own words",
];

/// How far an erasure goes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct EraseOptions {
    /// Also erase all that descends from the sources.
    pub derived: bool,
    /// Only say what would go.
    pub dry_run: bool,
    /// Leave the copies of the database that repairs and restores kept.
    pub keep_old_files: bool,
}

/// What an erasure destroyed, or in a dry run would destroy, and what it leaves.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Erasure {
    pub blocks: Vec<Erased>,
    pub panes: usize,
    pub previews: usize,
    pub notices: usize,
    /// Calls whose arguments go.
    pub calls: usize,
    /// Parts of conversations. Each stays, with a marker in the text's place.
    pub memos: usize,
    /// Earlier settings that declared the text.
    pub policies: usize,
    pub closed_panes: Vec<Id>,
    /// The grants that were made on its panes.
    pub ended_grants: Vec<Id>,
    /// Its panes whose calls have run, and which the agent may still repeat. With the call's record
    /// gone too, nothing tells that repeat from a new request.
    pub unrecognised_repeats: Vec<Id>,
    #[serde(flatten)]
    pub left: Left,
    /// The old copies of the database in the home. They go, unless they are to be kept.
    pub old_files: Vec<String>,
    /// Why the bytes may still be on disk, though nothing can read them through us.
    pub unfinished: Option<String>,
}

/// A block that an erasure destroys.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Erased {
    pub id: Id,
    pub reason: Reason,
    /// Its start, in a dry run only. It is untrusted.
    pub text: Option<String>,
}

/// Why a block is part of an erasure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Named,
    /// It has the same bytes.
    Copy,
    Derived,
    /// A reader's answer that repeats the text, or the output of a call that carried it.
    Quotes,
}

/// Told, within the transaction and before anything is destroyed, which calls lose their arguments.
pub type BeforeErasure<'a> = &'a dyn Fn(&mut Transaction<'_>, &[Handle]) -> Result<()>;

/// A callback that gives the community's items whose text passes a test.
pub type FindPublished<'a> = &'a dyn Fn(&dyn Fn(&str) -> bool) -> Vec<Published>;

impl Store {
    /// Erases in one transaction, then clears the files of what is left of the bytes.
    pub fn erase(
        &mut self,
        time_ms: u64,
        sources: &[Source],
        options: EraseOptions,
        before: BeforeErasure<'_>,
        published: FindPublished<'_>,
    ) -> Result<Erasure> {
        let site = self.trust.site.clone();
        let home = site.home();
        let plan = |view: &View<'_>| -> Result<_> {
            let mut plan = view.plan_erasure(sources, options)?;
            plan.report.left.published = published(&|text| plan.matcher.matches(text));
            Ok(plan)
        };
        if options.dry_run {
            let plan = self.try_read(plan)?;
            return Ok(Erasure { old_files: files::old_copies(home)?, ..plan.report });
        }
        let _setup = site.lock_setup()?;
        let old_files = files::old_copies(home)?;
        let erased = self.write(time_ms, |transaction| {
            let plan = plan(&transaction.view)?;
            if !plan.records.is_empty() {
                before(transaction, &plan.calls)?;
                transaction.keep_requests(&plan.awaiting_repeat)?;
                transaction.notify(notice(&plan.report, plan.records.len()))?;
            }
            transaction.destroy(&plan.records, plan.redacted)?;
            files::register(&site, &plan.records)?;
            files::schedule_scrub(&site)?;
            Ok(plan.report)
        });
        let report = self.alarms.watch(erased)?;
        let to_remove = if options.keep_old_files { &[] } else { old_files.as_slice() };
        let cleared = [
            self.sync_checkpoint(),
            files::remove(home, to_remove),
            files::scrub_if_scheduled(&site, SCRUB_TIMEOUT),
        ];
        let unfinished = cleared.into_iter().find_map(Result::err).map(|error| error.to_string());
        Ok(Erasure { old_files, unfinished, ..report })
    }
}

/// It names ids only: a source may be the very words.
fn notice(report: &Erasure, records: usize) -> String {
    let ids = report.blocks.iter().take(NAMED_IN_NOTICE).map(|block| block.id.to_string());
    let ids = Vec::from_iter(ids).join(", ");
    let more = if report.blocks.len() > NAMED_IN_NOTICE { ", …" } else { "" };
    let blocks = report.blocks.len();
    let others = records - report.blocks.len();
    let listed = if ids.is_empty() { ids } else { format!(" ({ids}{more})") };
    format!("Blocks erased: {blocks}{listed}. Other records that held their text: {others}.")
}
