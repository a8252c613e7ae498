//! The user's time zone, and when the kernel's day turns.

use super::Home;
use crate::config::Config;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use permit_kernel::Day;
use std::path::PathBuf;

/// No two zones' dates differ by more.
const DAYS_BETWEEN_ZONES: i32 = 2;

impl Home {
    /// The `timezone` setting, else this process's `TZ`, else the `TZ` that
    /// [`Home::note_time_zone`] last saw, else the system's zone.
    pub fn time_zone(&self, config: &Config) -> TimeZone {
        let configured = || TimeZone::get(config.memory.timezone.as_deref()?).ok();
        let noted = || {
            let lacks_own = std::env::var_os("TZ").is_none();
            let noted = lacks_own.then(|| std::fs::read(self.zone_path()))?.ok()?;
            TimeZone::try_system_with_tz_env(Some(&noted)).ok()
        };
        configured().or_else(noted).unwrap_or_else(TimeZone::system)
    }

    /// Keeps this process's `TZ` for those that a host starts without it. A process with none
    /// drops the note only if it has the user's own environment, as one at a terminal does.
    pub fn note_time_zone(&self, has_users_environment: bool) {
        let path = self.zone_path();
        // A home that cannot be written can still be read, by the system's zone.
        let _ = match std::env::var_os("TZ").map(|zone| zone.into_encoded_bytes()) {
            Some(zone) if std::fs::read(&path).is_ok_and(|noted| noted == zone) => Ok(()),
            Some(zone) => replace(path, &zone),
            None if has_users_environment => std::fs::remove_file(path),
            None => Ok(()),
        };
    }

    fn zone_path(&self) -> PathBuf {
        self.own_folder().join("timezone")
    }
}

/// At once, since an empty `TZ` means UTC.
fn replace(path: PathBuf, bytes: &[u8]) -> std::io::Result<()> {
    let file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    std::fs::write(&file, bytes)?;
    file.persist(path).map(drop).map_err(|refusal| refusal.error)
}

/// Whether the kernel's day should become `today`. A new day refills budgets, so processes in
/// different zones must not turn it back and forth. It goes back only from a day that no zone has
/// reached, which a wrong clock wrote.
pub(crate) fn should_turn(current: &Day, today: &Day) -> bool {
    match (current.0.parse::<Date>(), today.0.parse::<Date>()) {
        (Ok(current), Ok(today)) => {
            today > current || (current - today).get_days() > DAYS_BETWEEN_ZONES
        }
        _ => current != today,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_day_goes_back_only_from_a_wrong_clock() {
        for (current, is_due) in [
            ("", true),
            ("2031-04-08", true),
            ("2031-04-09", false),
            ("2031-04-10", false),
            ("2031-04-11", false),
            ("2041-04-09", true),
        ] {
            assert_eq!(
                should_turn(&Day(current.into()), &Day("2031-04-09".into())),
                is_due,
                "{current}"
            );
        }
    }
}
