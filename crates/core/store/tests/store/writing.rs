//! Changes built by hand, as a faulty caller could build them.

use permit_kernel::*;
use permit_store::{OWNER, Store};
use tempfile::TempDir;

pub struct Home {
    pub store: Store,
    pub folder: TempDir,
}

impl Home {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { store: Store::open(folder.path(), OWNER, "test").unwrap(), folder }
    }

    pub fn commit(&mut self, time_ms: u64, changes: Vec<Change>) -> permit_store::Result<()> {
        self.store.write(time_ms, |transaction| transaction.commit(changes))
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder.path().join("memory.db")).unwrap()
    }
}

pub fn day() -> Day {
    Day("2031-04-09".into())
}

pub fn change(entry: Entry, content: Content) -> Change {
    Change { entry, parents: vec![], content }
}

pub fn readable(id: u64, label: Label, basis: Basis, text: &str) -> Change {
    let (id, json_type) = (ReadableId(id), JsonType::String);
    let entry = Entry::Readable { id, label, basis, json_type, day: day() };
    change(entry, Content::Readable(Datum::string(text)))
}

pub fn typed(id: u64, text: &str) -> Change {
    readable(id, Label::Typed, Basis::Keyboard, text)
}

pub fn confirmed(id: u64, scope: Scope, text: &str) -> Change {
    let basis = Basis::Accepted { pane: PaneId(1), value: 0 };
    readable(id, Label::Confirmed(scope), basis, text)
}

/// Pane p1, which asks to let the agent read `text`.
pub fn opened(text: &str) -> Change {
    let datum = Datum::string(text);
    let value = PaneValue::new(datum.clone(), Standing::FromHandle, vec![]);
    let pane = Pane {
        id: PaneId(1),
        day: day(),
        request: Request::Agent(Operation::Confirm { handle: Handle(1), tool: None }),
        subject: Subject::Release { scope: Scope::Read, datum },
        values: vec![value],
        sources: vec![],
        instruction: None,
        takes_grant: false,
    };
    change(Entry::Opened { pane: PaneId(1) }, Content::Pane(Box::new(pane)))
}

/// A decision on p1 that says it keeps the value.
pub fn decided(verdict: Verdict) -> Change {
    let decider = Decider::Person(Channel::Terminal);
    let decision = Decision { answer: Answer::All(verdict), decider, keeps: vec![0], charge: None };
    change(Entry::Decided { pane: PaneId(1), decision }, Content::None)
}
