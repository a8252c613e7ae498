//! Alarms for the owner, kept outside the database that they are about.

use crate::{Error, FOR_EVER, Kind, OWNER, RegistryEntry, Result, Site};
use permit_base::crypto::sha256_of_parts;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A sign of tampering that a read met, in words for the owner.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alarm {
    pub time_ms: u64,
    pub message: String,
}

/// The alarms since the last repair or restore, oldest first. The home's owner gets every user's.
pub fn alarms(site: &Site, user: &str) -> Result<Vec<Alarm>> {
    let filed = site.registry(Kind::Alarms).all(Some(user).filter(|user| *user != OWNER))?;
    let alarm = |RegistryEntry { user: its, number, value, .. }| Alarm {
        time_ms: number,
        message: if its == user { value } else { format!("for user {its}, {value}") },
    };
    Ok(filed.into_iter().map(alarm).collect())
}

/// The results of earlier audits go too, since they speak of tables that are no more.
pub(crate) fn clear(site: &Site) -> Result<()> {
    site.registry(Kind::Audits).remove_all(None, FOR_EVER)?;
    site.registry(Kind::Alarms).remove_all(None, FOR_EVER).map(drop)
}

/// Files one user's alarms in the registry. It raises each once, however often its cause is met.
pub(crate) struct AlarmSink {
    site: Site,
    user: String,
    raised: BTreeSet<String>,
    pub unreported: Vec<String>,
}

impl AlarmSink {
    pub fn new(site: &Site, user: &str) -> Self {
        Self {
            site: site.clone(),
            user: user.into(),
            raised: BTreeSet::new(),
            unreported: Vec::new(),
        }
    }

    /// The read is refused whether or not the alarm can be filed, so this cannot fail.
    pub fn raise(&mut self, message: String) {
        let name = hex::encode(sha256_of_parts([self.user.as_bytes(), message.as_bytes()]));
        let alarms = self.site.registry(Kind::Alarms);
        let alarm = RegistryEntry { name, ..RegistryEntry::about(&self.user, message) };
        let was_filed = matches!(alarms.get(&alarm.name), Ok(None)) && alarms.put(&alarm).is_ok();
        if self.raised.insert(alarm.value.clone()) || was_filed {
            self.unreported.push(alarm.value);
        }
    }

    pub fn watch<T>(&mut self, result: Result<T>) -> Result<T> {
        if let Err(error @ (Error::Tampered(_) | Error::Replaced)) = &result {
            self.raise(error.to_string());
        }
        result
    }
}
