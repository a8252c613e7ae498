//! `permit log`.

use crate::context::Context;
use crate::error::Result;
use crate::limit;
use crate::output::{DIM, local_time, paint, timestamp};
use permit_display::{Followup, Style};
use permit_owner::{HistoryItem, Logged};
use serde_json::{Value, json};

pub fn run(context: &Context, all: bool, limit: usize) -> Result {
    let output = context.output;
    let owner = context.owner()?;
    let mut records =
        limit::first(limit, "There are older records", |most| owner.latest_history(most, all))?;
    records.reverse();
    let if_empty = "There is no pane, preview, notice or call to a sensitive tool yet. `permit log \
                    --all` shows the rest.";
    let as_text = |item: &HistoryItem| {
        let drawn = permit_display::record(&item.logged.change, &item.followup, output.style);
        stamped(&item.logged, &drawn, output.style)
    };
    output.list(&records, as_json, as_text, if_empty)
}

/// For someone who follows along. A call does not repeat the values that they were asked about.
pub fn as_update(item: &HistoryItem, style: Style) -> String {
    match &item.followup {
        Followup::Call(call) if call.was_shown() => {
            format!("{} {}", call.headline(), paint(style, DIM, &call.reason()))
        }
        followup => permit_display::record(&item.logged.change, followup, style),
    }
}

/// `drawn` under the record's number, time and writer.
pub fn stamped(record: &Logged, drawn: &str, style: Style) -> String {
    let writer = permit_display::line(&record.writer);
    let erased = if record.erased { " (erased)" } else { "" };
    let stamp = format!("#{} {} {writer}{erased}", record.index, local_time(record.time_ms));
    let gap = if drawn.trim_end().contains('\n') { "\n" } else { "  " };
    format!("{}{gap}{drawn}", paint(style, DIM, &stamp))
}

fn as_json(HistoryItem { logged: record, followup }: &HistoryItem) -> Value {
    json!({
        "index": record.index,
        "time": timestamp(record.time_ms),
        "writer": record.writer,
        "erased": record.erased,
        "change": permit_display::record_json(&record.change, followup),
    })
}
