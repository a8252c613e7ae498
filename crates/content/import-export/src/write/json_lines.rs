//! One JSON object a line, with controls and invisible characters escaped.

use super::{DRAFT_PREFIX, Exported, Writer, drafting_folder};
use crate::Error;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Writes a line of JSON for each block.
pub struct JsonLines {
    path: PathBuf,
    lines: BufWriter<Box<dyn Write>>,
    draft: Option<NamedTempFile>,
}

impl JsonLines {
    pub fn standard_output() -> Self {
        Self::to("standard output", Box::new(io::stdout()))
    }

    /// `name` is for errors.
    pub fn to(name: &str, stream: Box<dyn Write>) -> Self {
        Self { path: name.into(), lines: BufWriter::new(stream), draft: None }
    }

    /// A new file that only its owner can read.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let draft = NamedTempFile::with_prefix_in(DRAFT_PREFIX, drafting_folder(path)?);
        let draft = draft.map_err(Error::writing(path))?;
        let file = draft.as_file().try_clone().map_err(Error::writing(path))?;
        Ok(Self { path: path.into(), lines: BufWriter::new(Box::new(file)), draft: Some(draft) })
    }
}

impl Writer for JsonLines {
    fn write(&mut self, block: Exported) -> Result<(), Error> {
        let (id, Exported { text, mut fields, .. }) = (block.id(), block);
        fields.extend([("id".into(), id.into()), ("text".into(), text.into())]);
        let line = permit_display::json(&fields.into());
        writeln!(self.lines, "{line}").map_err(Error::writing(&self.path))
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        let failed = Error::writing(&self.path);
        self.lines.flush().map_err(&failed)?;
        let Some(draft) = self.draft else { return Ok(()) };
        draft.as_file().sync_all().map_err(&failed)?;
        draft.persist_noclobber(&self.path).map(drop).map_err(|refused| failed(refused.error))
    }
}
