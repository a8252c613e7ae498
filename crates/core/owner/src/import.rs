//! Files in. Whatever they claim, their records become untrusted blocks.

use crate::report::{self, Report, as_text};
use crate::{Error, Owner, Result};
use permit_engine::for_owner::Stepper;
use permit_import_export::{Input, Item, Place, Record, Remark, Severity};
use permit_kernel::limits::REVIEW_BLOCKS;
use permit_kernel::{Day, UntrustedId};
use permit_store::{DATABASE, ImportPage, ImportSummary, ImportedBlock, ImportedFile};
use serde::{Serialize, Serializer};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

/// One transaction holds no more, so that it keeps the write lock for a few milliseconds.
const BATCH_RECORDS: usize = 256;
const BATCH_BYTES: u64 = 2 << 20;
/// Writers that wait for the lock try again every millisecond.
const PAUSE: Duration = Duration::from_millis(2);
/// It stands in for the import's own while a block is measured.
const LONGEST_ID: UntrustedId = UntrustedId(u64::MAX);

/// How many remarks of each severity the result lists. The watcher gets them all.
const LISTED_REMARKS: u64 = 100;

/// What an import has come to. All that it counts as stored is durable.
#[derive(Debug, Default, Serialize)]
pub struct Imported {
    /// The block that names the import; `None` if it has never had a record.
    #[serde(serialize_with = "as_optional_text")]
    pub id: Option<UntrustedId>,
    pub stored: u64,
    /// Records that an import had stored already.
    pub known: u64,
    /// The remarks of each severity.
    pub bad: u64,
    pub warnings: u64,
    pub skipped: u64,
    remarks: Vec<ListedRemark>,
    /// Why it ended early. Importing again goes on from there.
    #[serde(rename = "finished", serialize_with = "as_is_none")]
    pub stopped: Option<Error>,
}

#[derive(Debug, Serialize)]
struct ListedRemark {
    severity: &'static str,
    file: String,
    line: Option<u64>,
    message: String,
}

/// One of [`Owner::imports`], as it is listed.
#[derive(Serialize)]
pub struct Import {
    #[serde(serialize_with = "as_text")]
    id: UntrustedId,
    name: String,
    day: Day,
    records: u64,
}

impl From<ImportSummary> for Import {
    fn from(ImportSummary { id, name, day, records }: ImportSummary) -> Self {
        Self { id, name, day, records }
    }
}

impl From<&Import> for report::Item {
    fn from(Import { id, name, day, records }: &Import) -> Self {
        let note = format!("{}, {day}  {name}", permit_display::count(records, "record"));
        Self { note: Some(note), ..Self::named(id) }
    }
}

impl Imported {
    fn count(&mut self, Place { file, line }: Place<'_>, Remark { severity, message }: &Remark) {
        let count = match severity {
            Severity::Bad => &mut self.bad,
            Severity::Warning => &mut self.warnings,
            Severity::Skipped => &mut self.skipped,
        };
        *count += 1;
        if *count <= LISTED_REMARKS {
            let (severity, file, message) = (severity.into(), file.into(), message.clone());
            self.remarks.push(ListedRemark { severity, file, line, message });
        }
    }
}

impl From<&Imported> for Report {
    fn from(imported: &Imported) -> Self {
        let stored = permit_display::count(imported.stored, "record");
        let others = [
            (imported.known, "Here already"),
            (imported.bad, "Bad"),
            (imported.skipped, "Skipped"),
        ];
        let others = others.iter().filter(|(count, _)| *count > 0);
        let others = String::from_iter(others.map(|(count, what)| format!(" {what}: {count}.")));
        Self::says(format!("Stored {stored} as untrusted.{others}"))
    }
}

fn as_optional_text<S: Serializer>(id: &Option<UntrustedId>, to: S) -> Result<S::Ok, S::Error> {
    id.map(|id| id.to_string()).serialize(to)
}

fn as_is_none<S: Serializer>(error: &Option<Error>, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bool(error.is_none())
}

/// Follows an import as it runs.
pub trait ImportWatcher {
    fn remark(&mut self, place: Place<'_>, remark: Remark);
    fn progress(&mut self, bytes_read: u64);
}

impl Owner {
    /// Stores the records that are new, in short transactions. Only tool output makes room for them.
    pub fn import(&self, input: &Input, watcher: &mut dyn ImportWatcher) -> Imported {
        let mut imported = Imported::default();
        // Closing a file of the database would also drop this process's locks on it.
        if self.is_own_database(input) {
            return Imported { stopped: Some(Error::OwnDatabase), ..imported };
        }
        let root = imported_file(input.path(), input.real_path());
        let (mut batch, mut bytes) = (Vec::new(), 0);
        input.read(&mut |place, item, bytes_read| {
            watcher.progress(bytes_read);
            match to_block(input, place, item) {
                Ok(block) => {
                    bytes += block.bytes();
                    batch.push(block);
                }
                Err(remark) => {
                    imported.count(place, &remark);
                    watcher.remark(place, remark);
                }
            }
            if batch.len() == BATCH_RECORDS || bytes >= BATCH_BYTES {
                self.store_batch(&root, std::mem::take(&mut batch), &mut imported);
                bytes = 0;
                std::thread::sleep(PAUSE);
            }
            if imported.stopped.is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if !batch.is_empty() {
            self.store_batch(&root, batch, &mut imported);
        }
        imported
    }

    /// Newest first.
    pub fn imports(&self) -> Result<Vec<ImportSummary>> {
        self.read(|view| view.imports())
    }

    /// The next records of an import that the owner has neither confirmed nor rejected, for
    /// [`Owner::review`].
    pub fn import_page(
        &self,
        import: UntrustedId,
        after: Option<UntrustedId>,
        limit: usize,
    ) -> Result<ImportPage> {
        self.upkeep()?;
        self.read(|view| view.import_page(import, after, limit.min(REVIEW_BLOCKS)))
    }

    fn is_own_database(&self, input: &Input) -> bool {
        let (path, home) = (input.real_path(), self.home().root().canonicalize().ok());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        path.parent() == home.as_deref() && name.starts_with(DATABASE)
    }

    fn store_batch(&self, root: &ImportedFile, batch: Vec<ImportedBlock>, imported: &mut Imported) {
        let quota_mib = self.config().memory.untrusted_quota_mib;
        match self.write(|stepper| store(stepper, root, batch, quota_mib)) {
            Ok(more) => {
                imported.id = more.id;
                imported.stored += more.stored;
                imported.known += more.known;
                imported.stopped = more.stopped;
            }
            Err(error) => imported.stopped = Some(error),
        }
    }
}

/// Each record is looked up under the write lock, so two imports at once store it once.
fn store(
    stepper: &mut Stepper<'_, '_>,
    root: &ImportedFile,
    batch: Vec<ImportedBlock>,
    quota_mib: u32,
) -> permit_engine::Result<Imported> {
    let (head, quota) = (ImportedBlock::head(root.clone()), u64::from(quota_mib) << 20);
    let mut done =
        Imported { id: stepper.view().imported(&head).map(|it| it.0), ..Imported::default() };
    let mut known = BTreeMap::<ImportedFile, BTreeSet<UntrustedId>>::new();
    let mut fits = true;
    for record in batch {
        if let Some((id, brought_by)) = stepper.view().imported(&record) {
            done.known += 1;
            if brought_by.real != record.file.real {
                known.entry(record.file).or_default().insert(id);
            }
            continue;
        }
        let Some(import) = head_if_room(stepper, &head, &mut done, record.bytes(), quota)? else {
            fits = false;
            break;
        };
        stepper.deposit(record.within(import).deposit)?;
        done.stored += 1;
    }
    for (file, records) in known {
        let list = |import| ImportedBlock::known(file.clone(), &records, import);
        if done.id.is_none_or(|import| stepper.view().imported(&list(import)).is_none()) {
            match head_if_room(stepper, &head, &mut done, list(LONGEST_ID).bytes(), quota)? {
                Some(import) => drop(stepper.deposit(list(import).deposit)?),
                None => fits = false,
            }
        }
    }
    done.stopped = (!fits).then_some(Error::ImportTooLarge { quota_mib });
    Ok(done)
}

/// The import's head, which is stored with its first block; `None` if that block would not fit.
fn head_if_room(
    stepper: &mut Stepper<'_, '_>,
    head: &ImportedBlock,
    done: &mut Imported,
    bytes: u64,
    quota: u64,
) -> permit_engine::Result<Option<UntrustedId>> {
    let needed = bytes + done.id.map_or_else(|| head.bytes(), |_| 0);
    if !stepper.transaction.has_room_to_import(needed, quota)? {
        return Ok(None);
    }
    if done.id.is_none() {
        done.id = Some(stepper.deposit(head.deposit.clone())?);
    }
    Ok(done.id)
}

fn imported_file(given: &Path, real: &Path) -> ImportedFile {
    ImportedFile { given: given.to_string_lossy().into(), real: real.to_string_lossy().into() }
}

/// A record that the kernel would refuse must not take its batch with it.
fn to_block(
    input: &Input,
    place: Place<'_>,
    item: Item,
) -> std::result::Result<ImportedBlock, Remark> {
    let Record { kind, text, key, claims } = match item {
        Item::Record(record) => record,
        Item::Remark(remark) => return Err(remark),
    };
    let file = imported_file(Path::new(place.file), &input.real_path_of(place));
    let block = ImportedBlock::record(text, &key, format!("{place} ({kind})"), file, claims);
    let block = block.within(LONGEST_ID);
    match block.deposit.check() {
        Ok(()) => Ok(block),
        Err(refusal) => Err(Remark { severity: Severity::Bad, message: refusal.to_string() }),
    }
}
