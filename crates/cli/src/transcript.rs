//! `permit log`.

use crate::context::Context;
use crate::failure::Result;
use crate::output::{DIM, local_time, paint, tell, timestamp};
use permit_display::Style;
use permit_engine::Logged;
use serde_json::{Value, json};

pub fn run(context: &Context, all: bool, limit: usize) -> Result {
    let output = context.output;
    let mut records = context.memory()?.recent(limit.saturating_add(1), all)?;
    if records.len() > limit {
        records.remove(0);
        tell(&format!("There are older records than these {limit}: raise --limit."));
    }
    let if_empty = "Nothing has been put before you yet. `permit log --all` shows the rest.";
    output.list(&records, as_json, |record| as_text(record, output.style), if_empty)
}

pub fn as_text(record: &Logged, style: Style) -> String {
    let writer = permit_display::line(&record.writer);
    let erased = if record.erased { " (erased)" } else { "" };
    let stamp = format!("#{} {} {writer}{erased}", record.index, local_time(record.time_ms));
    let change = permit_display::change(&record.change, style);
    let gap = if change.trim_end().contains('\n') { "\n" } else { "  " };
    format!("{}{gap}{change}", paint(style, DIM, &stamp))
}

fn as_json(record: &Logged) -> Value {
    json!({
        "index": record.index,
        "time": timestamp(record.time_ms),
        "writer": record.writer,
        "erased": record.erased,
        "change": permit_display::change_json(&record.change),
    })
}
