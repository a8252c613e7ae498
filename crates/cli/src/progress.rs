//! Progress of long work, on standard error and only if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::Duration;

/// Runs `work`, which may report how much of how much it has done.
pub fn during<T>(doing: &str, work: impl FnOnce(&mut dyn FnMut(u64, u64)) -> T) -> T {
    let bar = ProgressBar::new_spinner()
        .with_message(doing.to_owned())
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    work(&mut |done, total| {
        if bar.length().is_none()
            && let Ok(style) = ProgressStyle::with_template("{msg} {wide_bar} {percent}%")
        {
            bar.set_style(style);
        }
        bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
    })
}
