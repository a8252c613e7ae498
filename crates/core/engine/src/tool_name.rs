//! The names under which the agent sees tools. Confirmations bind them, so they never change.

use permit_kernel::{Arguments, Operation};
use sha2::{Digest, Sha256};

/// The server that a client's tools belong to. No name in the configuration can be this.
pub const CLIENT: &str = "(client)";

const LONGEST: usize = 64;
const HASH_DIGITS: usize = 12;

/// `SERVER__TOOL`. A name that is too long, has other characters than hosts take, or could be read
/// as another server's is cut, and ends in a hash of the two parts.
pub fn agent_name(server: &str, tool: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let plain = format!("{server}__{tool}");
    let is_ambiguous = server.contains("__") || server.ends_with('_');
    if plain.len() <= LONGEST && plain.chars().all(is_allowed) && !is_ambiguous {
        return plain;
    }
    let start = plain.chars().map(|c| if is_allowed(c) { c } else { '_' });
    let hash = hex::encode(Sha256::digest(format!("{server}\0{tool}")));
    start
        .take(LONGEST - HASH_DIGITS - 1)
        .chain(['_'])
        .chain(hash.chars().take(HASH_DIGITS))
        .collect()
}

/// Whether the engine performs this tool itself.
pub fn is_memory_tool(name: &str) -> bool {
    !matches!(Operation::parse(name, Arguments::new()), Ok(Operation::Call { .. }))
}
