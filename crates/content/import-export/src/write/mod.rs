//! Writing an export. It appears under its name whole or not at all, and replaces nothing.

mod bundle;
mod json_lines;

pub use bundle::Bundle;
pub(crate) use bundle::{UNTRUSTED_TYPE, unfenced};
pub use json_lines::JsonLines;

use crate::Error;
use serde_json::{Map, Value};
use std::path::Path;

/// One block. Only its tier and its number name its file.
#[derive(Debug, Clone, PartialEq)]
pub struct Exported {
    pub is_readable: bool,
    pub number: u64,
    pub text: String,
    /// When it was stored, in RFC 3339.
    pub time: String,
    /// Who wrote it and who accepted it, as actors of the Open Knowledge Format.
    pub author: String,
    pub acceptor: Option<String>,
    pub is_withdrawn: bool,
    /// Its label and its provenance.
    pub fields: Map<String, Value>,
}

impl Exported {
    fn id(&self) -> String {
        format!("{}{}", if self.is_readable { 'r' } else { 'u' }, self.number)
    }
}

/// An export under way, in one format.
pub trait Writer {
    fn write(&mut self, block: Exported) -> Result<(), Error>;
    /// Without this, nothing is left on the disk.
    fn finish(self: Box<Self>) -> Result<(), Error>;
}

/// The folder in which to draft `path`, which must be new. It is checked again at the end.
fn drafting_folder(path: &Path) -> Result<&Path, Error> {
    if path.symlink_metadata().is_ok() {
        return Err(Error::Exists(path.into()));
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    folder.metadata().map(|_| folder).map_err(Error::writing(path))
}

const DRAFT_PREFIX: &str = ".permit-export-";
