//! Which reader a file gets.

use super::lines::Lines;
use super::mbox;
use std::path::Path;

/// A kind of file that can be imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// Records of the MCP memory server, of mem0 and of our own export, in any mixture.
    Json,
    /// Markdown or plain text.
    Text,
    /// Markdown, of which `index.md` and `log.md` are no concepts.
    Okf,
    Eml,
    Mbox,
}

impl Format {
    pub(super) fn by_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "md" | "markdown" | "txt" | "text" => Some(Self::Text),
            "eml" => Some(Self::Eml),
            "mbox" | "mbx" => Some(Self::Mbox),
            _ => None,
        }
    }

    /// By the first bytes of a file.
    pub(super) fn by_content(start: &[u8]) -> Option<Self> {
        let head = first_paragraph(start).0;
        let signs = start.iter().filter(|byte| !byte.is_ascii_whitespace());
        match (Vec::from_iter(signs.take(3).copied()).as_slice(), head.as_slice()) {
            ([b'{', b'"', ..] | [b'[', b'{', b'"'] | [b'[', b']'], _) => Some(Self::Json),
            (_, [line, ..]) if mbox::is_dated_separator(line) => Some(Self::Mbox),
            (_, [line, rest @ ..]) if line.starts_with(b"From ") && are_headers(rest) => {
                Some(Self::Mbox)
            }
            _ => are_headers(&head).then_some(Self::Eml),
        }
    }
}

/// Whether the first bytes of a file may be a mail's headers, and stop before those do.
pub(super) fn ends_within_headers(start: &[u8]) -> bool {
    let (head, is_whole) = first_paragraph(start);
    !is_whole && head.iter().take(2).any(|line| mbox::is_mail_header(line))
}

/// Its lines, and whether a blank one follows.
fn first_paragraph(start: &[u8]) -> (Vec<Vec<u8>>, bool) {
    let mut lines = Lines::new(start.trim_ascii_start()).map_while(Result::ok).peekable();
    let filled = std::iter::from_fn(|| lines.next_if(|line| !line.is_blank()));
    (filled.map(|line| line.bytes).collect(), lines.peek().is_some())
}

/// A note can start with `Date:` or `Subject:` too, and as a mail it would lose its other lines.
fn are_headers(lines: &[Vec<u8>]) -> bool {
    let is_from =
        |line: &&Vec<u8>| line.get(..5).is_some_and(|it| it.eq_ignore_ascii_case(b"from:"));
    let (from, others): (Vec<_>, Vec<_>) = lines.iter().partition(is_from);
    lines.first().is_some_and(|line| mbox::is_mail_header(line))
        && !from.is_empty()
        && others.iter().any(|line| mbox::is_mail_header(line))
}

/// Mail programs keep mailboxes in files with no ending, and single mails in a Maildir.
pub(super) fn may_be_mail(path: &Path) -> bool {
    let folder = path.parent().and_then(Path::file_name);
    path.extension().is_none() || folder.is_some_and(|name| name == "cur" || name == "new")
}

pub(super) fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}

/// In a bundle these list the concepts and their changes.
pub(super) fn is_reserved(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == "index.md" || name == "log.md")
}
