//! Evaluations, which drive the real engine in throwaway homes.

mod error;
pub mod recall;

pub use error::{Error, Result};
