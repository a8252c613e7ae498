//! Key rotation. Both keys sign until every log has moved, so a crash at any point is harmless.

use super::{WRITER, users};
use crate::files::lock_setup;
use crate::log::Act;
use crate::sql::Access;
use crate::{Error, OWNER, Result, Store, now_ms};
use std::path::Path;

/// Returns the new verifier key. The old secret is destroyed, and its public key kept for the audit.
pub fn rotate_key(home: &Path) -> Result<String> {
    let _setup = lock_setup(home)?;
    let mut owner = Store::open_locked(home, OWNER, WRITER)?;
    let names = users(home, Some(&owner.database().begin(Access::Read)?))?;
    owner.trust.keys.begin_rotation()?;
    let key = owner.trust.keys.current();
    for user in &names {
        let mut store = Store::open_locked(home, user, WRITER)?;
        store.write::<_, Error>(now_ms(), |transaction| {
            transaction.act(Act::Rotated { key })?;
            let key = transaction.view().verifier_key();
            transaction.notify(format!("The signing key was rotated. The verifier key is {key}."))
        })?;
        store.sync_checkpoint()?;
    }
    owner.trust.keys.end_rotation()?;
    owner.read(|view| view.verifier_key())
}
