//! The files through which memory is imported and exported. It knows nothing of the store.
//!
//! Both ways stream: what is held at once is bounded by [`limits`], whatever a file's size.
//! `docs/import.md` describes the formats.

mod error;
mod read;
mod write;

pub use error::Error;
pub use read::{Format, Input, Item, Place, Record, Remark, Severity, Sink};
pub use write::{Bundle, Exported, JsonLines, Writer};

/// Bounds on what one record may bring.
pub mod limits {
    /// A JSON record, a concept, or a line.
    pub const RECORD_BYTES: usize = 8 << 20;
    /// In one JSON record. Each may take a hundred times its bytes once it is parsed.
    pub const RECORD_VALUES: usize = 250_000;
    /// A mail with its attachments, as it stands in its file.
    pub const MAIL_BYTES: usize = 64 << 20;
    /// The MIME parts of one mail.
    pub const MAIL_PARTS: usize = 1000;
    /// Front matter, a mail's headers, and an entity without its observations.
    pub const HEADER_BYTES: usize = 256 << 10;
    /// Nesting in JSON, YAML, a mail and a folder.
    pub const DEPTH: usize = 32;
}
