//! `format=flowed` (RFC 3676): a line that ends in a space goes on in the next.

const SIGNATURE: &str = "-- ";

/// With `deletes_space`, the sender added that space, perhaps within a word or a URL.
pub(super) fn joined(text: &str, deletes_space: bool) -> String {
    let mut all = String::new();
    let mut open_depth = None;
    for line in text.lines() {
        let words = line.trim_start_matches('>');
        let depth = line.len() - words.len();
        let words = words.strip_prefix(' ').unwrap_or(words);
        if open_depth != Some(depth) || words == SIGNATURE {
            all.push('\n');
            all.extend((depth > 0).then(|| ">".repeat(depth) + " "));
        }
        let flowing = words.strip_suffix(' ').filter(|_| words != SIGNATURE);
        all += flowing.filter(|_| deletes_space).unwrap_or(words);
        open_depth = flowing.map(|_| depth);
    }
    all
}
