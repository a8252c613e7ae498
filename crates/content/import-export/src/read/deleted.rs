//! How mail programs mark a mail that is deleted, but stays in its mailbox until that is compacted.

use super::mail::PARSER;
use std::path::Path;

pub(super) const DELETED: &str = "the mail is marked as deleted";

const MOZILLA_EXPUNGED: u32 = 0x8;
const MOZILLA_IMAP_DELETED: u32 = 0x20_0000;
const EVOLUTION_DELETED: u32 = 0x2;

/// For a mail in an mbox. The program's own header comes before any that the sender wrote.
pub(super) fn by_headers(start: &[u8]) -> bool {
    let Some(mail) = PARSER.parse_headers(start) else { return false };
    let first = |name: &str| {
        let header = mail.headers().iter().find(|it| it.name().eq_ignore_ascii_case(name));
        let value =
            header.and_then(|it| start.get(it.offset_start as usize..it.offset_end as usize));
        String::from_utf8_lossy(value.unwrap_or_default()).trim().to_owned()
    };
    let has = |flags: &str, flag| u32::from_str_radix(flags, 16).is_ok_and(|all| all & flag != 0);
    let letters = first("X-Status");
    has(&first("X-Mozilla-Status"), MOZILLA_EXPUNGED)
        || has(&first("X-Mozilla-Status2"), MOZILLA_IMAP_DELETED)
        || first("X-Evolution")
            .split(['-', ';', ' '])
            .nth(1)
            .is_some_and(|it| has(it, EVOLUTION_DELETED))
        || (letters.contains('D') && letters.chars().all(|letter| "ADFT ".contains(letter)))
        || first("X-Gmail-Labels").split(',').any(|label| label.trim() == "Trash")
}

/// A Maildir keeps its flags in the file's name, and `T` is for trashed.
pub(super) fn by_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.parent().and_then(Path::file_name).is_some_and(|folder| folder == "cur")
        && name.rsplit_once(":2,").is_some_and(|(_, flags)| flags.contains('T'))
}
