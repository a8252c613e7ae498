//! A preview, as rows and named lines.

use super::zones::{Zone, ZoneWriter};
use crate::preview::lines;
use serde::Serialize;

const BYTES: usize = 64 << 10;
const LINES: usize = 2000;

/// What the agent shows. All of it goes in one zone's frame.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Preview {
    lines: Vec<PreviewLine>,
    /// How many lines are left out at its end.
    more: usize,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct PreviewLine {
    depth: usize,
    /// Empty unless it starts a row.
    marker: String,
    name: Option<Zone>,
    text: Option<Zone>,
}

pub fn preview(text: &str) -> Preview {
    let mut writer = ZoneWriter::with_room(BYTES);
    let all = lines(text);
    let draw = |line: &crate::preview::Line| {
        writer.is_whole.then(|| PreviewLine {
            depth: line.depth,
            marker: line.marker.clone(),
            name: line.name.as_ref().map(|name| writer.zone(name, None)),
            text: (!line.text.is_empty()).then(|| writer.zone(&line.text, None)),
        })
    };
    let lines: Vec<_> = all.iter().take(LINES).map_while(draw).collect();
    Preview { more: all.len() - lines.len(), lines }
}
