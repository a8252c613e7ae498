//! Pinning a server's definitions, and withholding later changes until the owner confirms them.

use super::Turn;
use crate::{Answer, Closing, Content, Definitions, Entry, Pin, Request, Subject, Verdict};

impl Turn<'_> {
    pub(super) fn offer(&mut self, server: String, offered: Definitions) {
        if !self.policy().settings.servers.contains_key(&server) {
            return;
        }
        let Some(pin) = self.policy().pins.get(&server) else {
            let count = offered.tools.len();
            self.notify(
                format!("The definitions of server {server} are pinned ({count} tools)."),
                None,
            );
            return self.pin(server, Pin { definitions: offered, refused: None });
        };
        let request = Request::Server(server.clone());
        if let Some(earlier) = self.world.live_pane(&request) {
            match earlier.pane.subject {
                Subject::Definitions { offered: shown, .. } if shown == offered => return,
                _ => self.close(earlier.pane.id, Closing::Stale),
            }
        }
        if pin.definitions != offered && pin.refused.as_ref() != Some(&offered) {
            let subject = Subject::Definitions { server, pinned: pin.definitions.clone(), offered };
            self.open(request, subject, Vec::new(), Vec::new());
        }
    }

    pub(super) fn settle_definitions(
        &mut self,
        server: &str,
        offered: Definitions,
        answer: &Answer,
    ) {
        let Some(pin) = self.policy().pins.get(server) else { return };
        let pin = match answer {
            Answer::All(Verdict::Accept) => Pin { definitions: offered, refused: None },
            Answer::All(Verdict::Reject) => Pin { refused: Some(offered), ..pin.clone() },
            _ => return,
        };
        self.pin(server.to_owned(), pin);
    }

    fn pin(&mut self, server: String, pin: Pin) {
        let mut policy = self.policy().clone();
        policy.pins.insert(server, pin);
        self.emit(Entry::Policy, Vec::new(), Content::Policy(Box::new(policy)));
    }
}
