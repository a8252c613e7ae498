//! One-time links, and the sessions that they are exchanged for.

use permit_engine::{Home, Result, Secret};

pub struct Access(Home);

impl Access {
    pub fn of(home: &Home) -> Self {
        Self(home.clone())
    }

    /// The secret is in the fragment, which a browser sends to no server and no proxy's log.
    pub fn new_link(&self, page_url: &str) -> Result<String> {
        Ok(format!("{page_url}#link={}", self.0.issue(Secret::Link)?))
    }

    /// Ends every session and unused link of this user, and returns how many sessions there were.
    pub fn sign_out_everywhere(&self) -> Result<usize> {
        self.0.sign_out_everywhere()
    }

    /// Spends any user's link. Of all who race for one, only one gets a session.
    pub(crate) fn sign_in(&self, link: &str) -> Result<Option<String>> {
        match self.0.holder(Secret::Link, link)? {
            Some(user) if user.revoke(Secret::Link, link)? => user.issue(Secret::Session).map(Some),
            _ => Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use permit_store::{Filed, Kind};

    fn access() -> (tempfile::TempDir, Home, Access) {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::locate(Some(folder.path().into())).unwrap();
        (folder, home.clone(), Access::of(&home))
    }

    #[test]
    fn of_those_who_race_for_a_link_one_signs_in() {
        let (_folder, home, access) = access();
        let link = home.issue(Secret::Link).unwrap();
        let sessions: Vec<_> = std::thread::scope(|scope| {
            let racers = [(); 8].map(|()| scope.spawn(|| access.sign_in(&link).unwrap()));
            racers.into_iter().filter_map(|racer| racer.join().unwrap()).collect()
        });
        assert_eq!(sessions.len(), 1);
        assert_eq!(home.holder(Secret::Session, &sessions[0]).unwrap(), Some(home));
    }

    #[test]
    fn what_has_ended_is_refused_and_swept_away() {
        let (_folder, home, _) = access();
        for (secret, kind) in [(Secret::Link, Kind::Links), (Secret::Session, Kind::Sessions)] {
            let (issued, entries) =
                (home.issue(secret).unwrap(), home.site().unwrap().registry(kind));
            let entry = entries.all(None).unwrap().remove(0);
            entries.put(&Filed { number: permit_base::now_ms(), ..entry }).unwrap();
            assert_eq!(home.holder(secret, &issued).unwrap(), None);
            home.issue(secret).unwrap();
            assert_eq!(entries.all(None).unwrap().len(), 1);
        }
    }
}
