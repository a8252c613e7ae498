//! Reading the owner's text files.

use crate::failure::{Failure, Result};
use std::io::{self, Read};
use std::{fs::File, path::Path};

/// How an error names the file; `-` is standard input.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".into() } else { path.display().to_string() }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// UTF-8, or what a byte-order mark says that it is.
pub fn read_text(path: &Path, limit_mib: u64) -> Result<String> {
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    let read = if is_stdin(path) {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
    };
    let name = name(path);
    let size = read.map_err(|error| {
        Failure::new(format!("cannot read {name}: {error}"), "Check the path and its permissions.")
    })?;
    if size as u64 > limit {
        return Err(Failure::new(
            format!("{name} is over the limit of {limit_mib} MiB"),
            "Check that it is the right file, or split it.",
        ));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let is_bad = |character| character == '\0' || (malformed && character == '\u{fffd}');
    let Some((index, line)) = text.lines().enumerate().find(|(_, line)| line.contains(is_bad))
    else {
        return Ok(text.into_owned());
    };
    let fault = if line.contains('\0') { "holds a NUL byte" } else { "is not UTF-8 text" };
    Err(Failure::new(
        format!("line {} of {name} {fault}", index + 1),
        "Save the file as plain UTF-8 text and try again. Nothing was changed.",
    ))
}
