//! Memory out. Each block is verified against the log as it is read.

use crate::report::{Report, timestamp};
use crate::{Owner, Result};
use permit_import_export::{Exported, Writer};
use permit_kernel::{Content, Decider, Entry, Label, Origin};
use permit_store::{Holding, claims_in};
use serde::Serialize;
use serde_json::{Value, json};

const OWNER_ACTOR: &str = "human:owner";
const OUR_ACTOR: &str = concat!("permit/", env!("CARGO_PKG_VERSION"));

/// Which blocks to export.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Selection {
    pub readable: bool,
    pub untrusted: bool,
    /// Also those that are forgotten, revoked or past their lease.
    pub withdrawn: bool,
}

/// How many blocks an export wrote.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct ExportCounts {
    pub readable: u64,
    pub untrusted: u64,
    /// Blocks or records that do not match the log. They are left out, with an alarm.
    pub refused: u64,
}

impl Report {
    pub fn of_export(
        ExportCounts { readable, untrusted, refused: _ }: ExportCounts,
        to: &str,
    ) -> Self {
        let blocks = permit_display::count(readable + untrusted, "block");
        Self::says(format!("Wrote {blocks} to {to}: {readable} readable, {untrusted} untrusted."))
    }
}

impl Owner {
    /// Writes the blocks that the log has now, oldest first. It holds no lock while it writes.
    pub fn export(
        &self,
        selection: Selection,
        mut writer: Box<dyn Writer>,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<ExportCounts> {
        self.upkeep()?;
        let (mut records, mut counts) = (0..self.revision()?, ExportCounts::default());
        while !records.is_empty() {
            let (holdings, refused) = self.read(|view| view.holdings(&mut records))?;
            counts.refused += refused;
            for block in holdings.into_iter().filter_map(exported) {
                let (is_wanted, count) = match block.is_readable {
                    true => (selection.readable, &mut counts.readable),
                    false => (selection.untrusted, &mut counts.untrusted),
                };
                if is_wanted && (selection.withdrawn || !block.is_withdrawn) {
                    writer.write(block)?;
                    *count += 1;
                }
            }
            progress(records.start, records.end);
        }
        writer.finish()?;
        Ok(counts)
    }
}

/// `None` for the block that only names an import.
fn exported(Holding { logged, source, decider, is_withdrawn }: Holding) -> Option<Exported> {
    let change = &logged.change;
    let Value::Object(mut fields) = permit_display::change_json(change) else { return None };
    let (is_readable, number, author) = match (&change.entry, &change.content) {
        (Entry::Readable { id, label: Label::Typed, .. }, _) => (true, id.0, OWNER_ACTOR),
        (Entry::Readable { id, .. }, _) => (true, id.0, OUR_ACTOR),
        (Entry::Untrusted { origin: Origin::Import, .. }, _) if change.parents.is_empty() => {
            return None;
        }
        (Entry::Untrusted { id, origin, .. }, Content::Untrusted(payload)) => {
            fields.insert("label".into(), "untrusted".into());
            if *origin == Origin::Import {
                fields.remove("extra");
                fields.insert("claims".into(), payload.extra.as_deref().and_then(claims_in).into());
            }
            (false, id.0, OUR_ACTOR)
        }
        _ => return None,
    };
    let Value::String(text) = fields.remove("text")? else { return None };
    let time = timestamp(logged.time_ms);
    fields.retain(|name, _| !["event", "bytes"].contains(&name.as_str()));
    let provenance = [
        ("record", json!(logged.index)),
        ("time", json!(time)),
        ("writer", json!(logged.writer)),
        ("source", source),
        ("decider", json!(decider)),
        ("withdrawn", json!(is_withdrawn)),
    ];
    fields.extend(provenance.map(|(name, value)| (name.into(), value)));
    let acceptor = decider.map(|decider| match decider {
        Decider::Person(_) => OWNER_ACTOR.into(),
        _ => OUR_ACTOR.into(),
    });
    let author = author.into();
    Some(Exported { is_readable, number, text, time, author, acceptor, is_withdrawn, fields })
}
