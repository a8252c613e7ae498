//! Turns bytes into text: UTF-8, or UTF-16 if a byte-order mark says so. Nothing is guessed.

use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Why a file gave no text. Each variant has the file's [`name`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {name}: {source}")]
    Unreadable { name: String, source: io::Error },
    #[error("{name} is over the limit of {limit_mib} MiB")]
    TooLarge { name: String, limit_mib: u64 },
    #[error("line {line} of {name} is not UTF-8 text")]
    NotUtf8 { name: String, line: usize },
    #[error("line {line} of {name} holds a NUL byte")]
    Nul { name: String, line: usize },
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Unreadable { .. } => "Check the path and its permissions.",
            Self::TooLarge { .. } => "Check that it is the right file, or split it.",
            Self::NotUtf8 { .. } | Self::Nul { .. } => {
                "Save the file as plain UTF-8 text and try again. Nothing was changed."
            }
        }
    }
}

/// Gives the content as UTF-8, without its byte-order mark. Bytes that are not valid UTF-8 pass
/// unchanged, so that the caller can say where they are.
pub fn decoder(file: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)
}

/// All that [`decoder`] gives for bytes that are in memory.
pub fn decode(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(bytes.len());
    let _cannot_fail = decoder(bytes).read_to_end(&mut text);
    text
}

/// Reads a whole text file. `-` is standard input.
pub fn read(path: &Path, limit_mib: u64) -> Result<String, Error> {
    let name = name(path);
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    let read = open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    match read {
        Err(source) => return Err(Error::Unreadable { name, source }),
        Ok(size) if size as u64 > limit => return Err(Error::TooLarge { name, limit_mib }),
        Ok(_) => {}
    }
    let decoded = decode(&bytes);
    let text = String::from_utf8_lossy(&decoded);
    let line_with =
        |character| text.lines().position(|line| line.contains(character)).map(|at| at + 1);
    if let Some(line) = line_with('\0') {
        return Err(Error::Nul { name, line });
    }
    // U+FFFD marks what could not be decoded, unless the file itself spells it out.
    match line_with(char::REPLACEMENT_CHARACTER).filter(|_| !bytes.ends_with(text.as_bytes())) {
        Some(line) => Err(Error::NotUtf8 { name, line }),
        None => Ok(text.into_owned()),
    }
}

/// How a message names the file that [`read`] reads.
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// For text that is stored as it came, and so is never decoded, such as a file that a tool has read.
pub fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}
