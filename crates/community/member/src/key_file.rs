//! The JSON files that hold a secret key: a member's and the issuer's.

use crate::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::io::ErrorKind;
use std::path::Path;

/// The value of each file's member `format`.
pub const FORMAT: u32 = 1;

/// `None` if there is no such file. No error quotes it, as the parser's own message might.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(permit_base::Error::file(path))?,
    };
    let file: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let format = file.get("format").and_then(Value::as_u64).unwrap_or(0);
    match serde_json::from_slice(&bytes) {
        Ok(parsed) if format == u64::from(FORMAT) => Ok(Some(parsed)),
        _ => Err(Error::of_format(path, format)),
    }
}

/// Replaces the file whole and durably, for its owner alone.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    Ok(permit_base::write_private(path, &serde_json::to_vec_pretty(value)?)?)
}
