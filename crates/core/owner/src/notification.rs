//! Trying out `[notify]`.

use crate::report::{Report, Section};
use crate::{Error, Owner, Result};
use permit_base::http::is_loopback;
use permit_engine::for_owner::Notification;
use url::Url;

/// A test notification that the command or webhook took.
#[derive(Debug, serde::Serialize)]
pub struct TestSent {
    link: Option<String>,
}

impl Owner {
    /// Sends a test as a pane's notification would be sent, and waits for the outcome.
    pub async fn send_test_notification(&self) -> Result<TestSent> {
        let to = self.config().notify.as_ref().ok_or(Error::NoNotify)?;
        let test = Notification::test(self.home());
        test.send(to, self.home()).await.map_err(Error::NotNotified)?;
        Ok(TestSent { link: test.link })
    }
}

impl From<&TestSent> for Report {
    fn from(TestSent { link }: &TestSent) -> Self {
        let warning = match link.as_deref().map(Url::parse) {
            None => Some("It has no link, since no process serves the review page."),
            Some(Ok(link)) if is_loopback(&link) => Some(
                "That link opens only on this machine. For a phone, set `url` under [team], as \
                 docs/notifications.md shows.",
            ),
            Some(_) => None,
        };
        let remarks = link
            .iter()
            .map(|link| Section { points: vec![link.clone()], ..Section::says("Its link") });
        Self {
            remarks: remarks.collect(),
            warnings: Vec::from_iter(warning.map(Into::into)),
            ..Self::says("Sent a test notification.")
        }
    }
}
