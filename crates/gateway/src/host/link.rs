//! A link to a pane on the review page, which the host offers to the person.
//!
//! No host is sent a pane, or a form whose answer would decide one: hosts cut a dialog's text with
//! no sign, and some answer by themselves.

use permit_kernel::PaneId;
use rmcp::model::{CancelledNotificationParam, ElicitRequest, ElicitRequestParams, RequestId};
use rmcp::service::PeerRequestOptions;
use rmcp::{Peer, RoleServer};
use std::sync::atomic::{AtomicU64, Ordering};

/// It holds nothing of the pane but its id, and signs nobody in.
pub(super) struct Link {
    url: String,
    id: String,
}

impl Link {
    /// Only the revisions before 2026-07-28 number a link.
    pub fn new(pane: PaneId, page_url: &str, is_numbered: bool) -> Self {
        static LINKS: AtomicU64 = AtomicU64::new(1);
        let id = is_numbered.then(|| format!("permit-{}", LINKS.fetch_add(1, Ordering::Relaxed)));
        Self { url: format!("{page_url}#/decide/{pane}"), id: id.unwrap_or_default() }
    }

    pub fn request(self) -> ElicitRequest {
        ElicitRequest::new(ElicitRequestParams::UrlElicitationParams {
            meta: None,
            message: "A request waits for your decision on permit's review page.".into(),
            url: self.url,
            elicitation_id: self.id,
        })
    }

    /// Offers it by a request of our own, as before revision 2026-07-28. The answer is not read,
    /// since whoever gives it has not seen the pane.
    pub async fn offer(self, peer: Peer<RoleServer>) {
        let options = PeerRequestOptions::no_options();
        let Ok(request) = peer.send_cancellable_request(self.request().into(), options).await
        else {
            return;
        };
        let mut on_screen = OnScreen { peer, id: Some(request.id.clone()) };
        let _ = request.await_response().await;
        on_screen.id = None;
    }
}

/// Withdraws an unanswered link when dropped.
struct OnScreen {
    peer: Peer<RoleServer>,
    id: Option<RequestId>,
}

impl Drop for OnScreen {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            let peer = self.peer.clone();
            let withdrawal = CancelledNotificationParam::new(Some(id), None);
            tokio::spawn(async move { peer.notify_cancelled(withdrawal).await });
        }
    }
}
