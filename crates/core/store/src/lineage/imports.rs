//! What belongs to an import, by the marks in its blocks' content.

use super::graph::{Graph, Id, Marks, Role, is_marked, mark};
use crate::log::Record;
use crate::view::ImportMarks;
use crate::{Result, View};
use permit_kernel::{BlockRef, Entry, Origin, UntrustedId};
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::{Component, Path};

/// Records that the sources' files held too, but that other files had brought first. They stay.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct HeldElsewhere {
    pub records: Vec<Id>,
    /// The imports to which they belong.
    pub imports: Vec<Id>,
}

impl Graph {
    /// An import is its head block together with its records, and its lists of known ones.
    pub(super) fn complete_imports(&self, view: &View<'_>, marks: &mut Marks) -> Result<()> {
        let mut has_head = false;
        for (place, record) in self.records.iter().enumerate().filter(|it| is_imported(it.1)) {
            let is_source = |head| is_marked(marks, head);
            let belongs = match record.provenance.parents.is_empty() {
                false => self.has_parent(record, is_source),
                true if is_source(place) => {
                    has_head = true;
                    true
                }
                true if has_head => {
                    let head = view.import_marks(record)?.and_then(|it| it.known_to);
                    head.and_then(|head| self.place(block(head))).is_some_and(is_source)
                }
                true => false,
            };
            if belongs {
                mark(marks, place, Role::Source);
            }
        }
        Ok(())
    }

    /// `goes` tells by its place whether a record is taken.
    pub fn held_elsewhere(
        &self,
        view: &View<'_>,
        goes: impl Fn(usize) -> bool,
    ) -> Result<HeldElsewhere> {
        let mut known = BTreeSet::new();
        for (place, record) in self.records.iter().enumerate() {
            if goes(place) && is_imported(record) && record.provenance.parents.is_empty() {
                known.extend(view.import_marks(record)?.into_iter().flat_map(|it| it.known));
            }
        }
        let mut records = Vec::new();
        let mut imports = BTreeSet::new();
        for id in known.into_iter().map(block) {
            let left = self.place(id).filter(|at| !goes(*at)).and_then(|at| self.records.get(at));
            if let Some(record) = left.filter(|record| view.known.ledger.keeps_content(record)) {
                records.push(id);
                imports.extend(record.provenance.parents.iter().copied());
            }
        }
        Ok(HeldElsewhere { records, imports: imports.into_iter().map(Id::Block).collect() })
    }
}

impl View<'_> {
    pub(super) fn import_marks(&self, record: &Record) -> Result<Option<ImportMarks>> {
        Ok(self.sealed(record)?.and_then(|block| ImportMarks::in_extra(&block.extra?)))
    }
}

impl ImportMarks {
    /// By whole components. A folder that the owner never wrote counts only by its full path.
    pub(super) fn are_of(&self, name: &str) -> bool {
        let name = parts(name);
        let given = parts(&self.file.given);
        let real = parts(&self.file.real);
        !name.is_empty()
            && (given.windows(name.len()).any(|window| window == name)
                || real.ends_with(&name)
                || real.starts_with(&name))
    }
}

fn parts(path: &str) -> Vec<Component<'_>> {
    Path::new(path).components().filter(|part| *part != Component::CurDir).collect()
}

fn is_imported(record: &Record) -> bool {
    matches!(record.entry(), Some(Entry::Untrusted { origin: Origin::Import, .. }))
}

fn block(id: u64) -> Id {
    Id::Block(BlockRef::Untrusted(UntrustedId(id)))
}
