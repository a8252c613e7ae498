//! `--limit`: its parser, and the cutting of a list.

use crate::output::tell;

pub fn parse(text: &str) -> Result<usize, String> {
    let limit = text.parse::<u32>().ok().filter(|limit| *limit > 0);
    let limit = limit.and_then(|limit| limit.try_into().ok());
    limit.ok_or_else(|| format!("expected a whole number from 1 to {}", u32::MAX))
}

/// The first `limit` items. It asks `list` for one more, and says so if there are `more`.
pub fn first<T, E>(
    limit: usize,
    more: &str,
    list: impl FnOnce(usize) -> Result<Vec<T>, E>,
) -> Result<Vec<T>, E> {
    let mut items = list(limit.saturating_add(1))?;
    if items.len() > limit {
        items.truncate(limit);
        tell(&format!("{more} than these {limit}: raise --limit."));
    }
    Ok(items)
}
