//! What every part of permit needs from the system. It knows nothing of memories or communities.

pub mod crypto;
mod error;
pub mod files;
#[cfg(feature = "http")]
pub mod http;
pub mod merkle;
pub mod note;
#[cfg(feature = "postgres")]
pub mod postgres;
pub mod text;

pub use error::{Error, Result, root_cause, with_causes};
pub use files::{create_private_folder, write_private};

/// Milliseconds since 1970, by the system's clock.
pub fn now_ms() -> u64 {
    milliseconds(std::time::UNIX_EPOCH.elapsed().unwrap_or_default())
}

/// A duration in whole milliseconds, at most `u64::MAX`.
pub fn milliseconds(duration: std::time::Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}

/// Bytes from the system's source of randomness.
pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::Randomness)?;
    Ok(bytes)
}
