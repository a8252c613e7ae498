//! The shapes of plain text: labels, bullets, wrapped prose and sentences.

const LABEL_BYTES: usize = 48;
const LABEL_WORDS: usize = 4;
/// A line with this many plain words is prose, and may go on in the next.
const PROSE_WORDS: usize = 7;
const ABBREVIATIONS: [&str; 7] = ["Dr.", "Mr.", "Mrs.", "Ms.", "Prof.", "St.", "incl."];
const FOLDED: [&str; 5] = ["Subject", "From", "To", "Cc", "References"];

/// The lines of `text`, with those of a wrapped sentence as one.
pub(crate) fn unwrapped(text: &str) -> impl Iterator<Item = &str> {
    let is_open = |line: &str| {
        let words = line.split_whitespace().filter(|word| word.chars().all(char::is_alphabetic));
        line.trim_end().ends_with(|c: char| c.is_alphabetic() || c == ',')
            && words.take(PROSE_WORDS).count() == PROSE_WORDS
    };
    let goes_on = |line: &&str| {
        line.starts_with(|c: char| c.is_lowercase() || c.is_ascii_digit() || "$€£".contains(c))
            && labelled(line).is_none()
            && bullet(line).is_none()
    };
    let mut lines = text.split_inclusive('\n').peekable();
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut line = lines.next()?;
        let mut length = line.len();
        // A long header goes on in indented lines.
        let is_header = line.starts_with(char::is_alphabetic)
            && labelled(line)
                .is_some_and(|(label, value)| FOLDED.contains(&label) && !value.is_empty());
        let is_folded =
            |next: &str| is_header && next.starts_with([' ', '\t']) && !next.trim().is_empty();
        while let Some(next) =
            lines.next_if(|next| is_folded(next) || (is_open(line) && goes_on(next)))
        {
            line = next;
            length += next.len();
        }
        let (joined, after) = rest.split_at_checked(length)?;
        rest = after;
        Some(joined.trim())
    })
}

/// The two sides of `Label: value`. The value may be empty.
pub(crate) fn labelled(line: &str) -> Option<(&str, &str)> {
    let (label, value) = line.split_once([':', '：'])?;
    // In a time or a URL, no space follows the colon.
    let is_spaced = value.is_empty() || value.starts_with([' ', '\t', '*', '\r', '\n']);
    let is_wide = line.get(label.len()..)?.starts_with('：');
    let is_label = (is_spaced || is_wide)
        && label.len() <= LABEL_BYTES
        && label.split_whitespace().count() <= LABEL_WORDS
        && label.contains(char::is_alphabetic)
        && !label.contains('@');
    is_label.then(|| (label.trim_matches(['*', ' ']), value.trim_start_matches("**").trim()))
}

/// A list's item without its bullet or number.
pub(crate) fn bullet(line: &str) -> Option<&str> {
    let (mark, item) = line.split_once(' ')?;
    let number = mark.strip_suffix(['.', ')']).filter(|digits| (1..=3).contains(&digits.len()));
    let is_number = number.is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    (is_number || matches!(mark, "-" | "*" | "•" | "+")).then(|| item.trim_start())
}

/// Whether the line may name what the next one holds.
pub(crate) fn is_heading(line: &str) -> bool {
    line.ends_with([':', '：'])
        || (line.split_whitespace().nth(3).is_none()
            && line.ends_with(char::is_alphabetic)
            && !line.contains(|c: char| c.is_ascii_digit() || "@/.".contains(c)))
}

/// Whether the line may be a title.
pub(crate) fn is_short(line: &str) -> bool {
    line.split_whitespace().nth(PROSE_WORDS - 1).is_none() && !line.ends_with(['.', ',', '?', '!'])
}

/// Whether the line names columns, of which `next` has as many.
pub(crate) fn is_table_head(line: &str, next: &str) -> bool {
    let is_name = |cell: &str| cell.split_whitespace().count() <= LABEL_WORDS;
    let parts = |mark: char| {
        line.contains(mark)
            && next.split(mark).count() >= line.split(mark).count()
            && line.split(mark).all(is_name)
    };
    !line.contains(['.', '@'])
        && !line.ends_with(',')
        && [',', ';', '\t', '|'].into_iter().any(parts)
}

/// Whether the line parts one record from the next.
pub(crate) fn is_separator(line: &str) -> bool {
    line.len() >= 3 && line.chars().all(|c| "-=_*─".contains(c))
}

pub(crate) fn sentences(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let ends = text.match_indices(['.', '!', '?', '。', '！', '？']);
        let end = ends.map(|(at, stop)| (at + stop.len(), stop)).find(|(end, stop)| {
            let next = text.get(*end..).and_then(|rest| rest.strip_prefix([' ', '\n']));
            let start = text.get(..*end).unwrap_or_default();
            let is_abbreviation = ABBREVIATIONS.iter().any(|word| start.ends_with(word));
            !stop.is_ascii()
                || !is_abbreviation
                    && next.is_some_and(|next| next.trim_start().starts_with(char::is_uppercase))
        });
        let (sentence, rest) = text.split_at_checked(end.map_or(text.len(), |(end, _)| end))?;
        text = rest;
        (!sentence.is_empty()).then(|| sentence.trim())
    })
}
