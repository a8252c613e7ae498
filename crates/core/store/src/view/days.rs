//! The user's days. A record's signed time says when it was written, and the day that is shown or
//! searched is that time's in the user's zone, whatever zone its writer was in.

use super::View;
use crate::log::Record;
use crate::row::Table;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use permit_kernel::{Change, Content, Day, Entry, Pane, Subject};

/// The date in `zone` at this many milliseconds since 1970.
pub fn day_in(zone: &TimeZone, time_ms: u64) -> Day {
    let time = Timestamp::from_millisecond(time_ms.cast_signed()).unwrap_or_default();
    Day(zone.to_datetime(time).date().to_string())
}

impl View<'_> {
    /// The user's day at this time.
    pub fn day_at(&self, time_ms: u64) -> Day {
        day_in(&self.zone, time_ms)
    }

    pub(crate) fn day_of(&self, record: &Record) -> Day {
        self.day_at(record.provenance.time_ms)
    }

    pub(super) fn day_of_block(&self, table: Table, id: u64) -> Option<Day> {
        self.record_of(table.at(id)).map(|record| self.day_of(&record))
    }

    /// Gives the change that `record` made the user's days.
    pub(super) fn date_change(&self, change: &mut Change, record: &Record) {
        if let Entry::Readable { day, .. } | Entry::Untrusted { day, .. } = &mut change.entry {
            *day = self.day_of(record);
        }
        if let Content::Pane(pane) = &mut change.content {
            self.date_pane(pane, record);
        }
    }

    /// Gives the pane that `record` opened, and the blocks that it names, the user's days.
    pub(super) fn date_pane(&self, pane: &mut Pane, record: &Record) {
        pane.day = self.day_of(record);
        let date = |day: &mut Day, table, id| {
            if let Some(found) = self.day_of_block(table, id) {
                *day = found;
            }
        };
        for source in &mut pane.sources {
            date(&mut source.day, Table::Untrusted, source.id.0);
        }
        if let Some(instruction) = &mut pane.instruction {
            date(&mut instruction.day, Table::Readable, instruction.id.0);
        }
        if let Subject::Keep { replaces } = &mut pane.subject {
            for old in replaces {
                date(&mut old.day, Table::Readable, old.id.0);
            }
        }
    }
}
