//! Which reader a file gets.

use super::lines::Lines;
use super::mbox;
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
        let lines = Lines::new(start.trim_ascii_start()).map_while(Result::ok);
        let first: Vec<_> = lines.take(2).map(|line| line.bytes).collect();
        let signs = start.iter().filter(|byte| !byte.is_ascii_whitespace());
        match (Vec::from_iter(signs.take(3).copied()).as_slice(), first.as_slice()) {
            ([b'{', b'"', ..] | [b'[', b'{', b'"'] | [b'[', b']'], _) => Some(Self::Json),
            (_, [line, next]) if mbox::separates(line, next) => Some(Self::Mbox),
            (_, [line, _]) if mbox::is_mail_header(line) => Some(Self::Eml),
            _ => None,
        }
    }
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
