//! Key rotation. Both keys sign until every log has moved, so a crash at any point is harmless.

use super::{WRITER, users};
use crate::log::Act;
use crate::sql::Access;
use crate::{Error, OWNER, Result, Site, Store};
use permit_base::now_ms;

/// Returns the new verifier key. The old secret is destroyed, and its public key kept for the audit.
pub fn rotate_key(site: &Site) -> Result<String> {
    let _setup = site.lock_setup()?;
    let mut owner = Store::open_locked(site, OWNER, WRITER)?;
    let names = users(site, Some(&owner.database().begin(Access::Read)?))?;
    owner.trust.keys.begin_rotation()?;
    let key = owner.trust.keys.current();
    for user in &names {
        let mut store = Store::open_locked(site, user, WRITER)?;
        store.write::<_, Error>(now_ms(), |transaction| {
            transaction.act(Act::Rotated { key })?;
            let key = transaction.view().verifier_key();
            transaction.notify(format!("The signing key was rotated. The verifier key is {key}."))
        })?;
        store.sync_checkpoint()?;
    }
    site.re_sign_registry()?;
    owner.trust.keys.end_rotation()?;
    owner.read(|view| view.verifier_key())
}
