//! A link to a pane on the review page, which the host offers to the person.
//!
//! No host is sent a pane, or a form whose answer would decide one: hosts cut a dialog's text with
//! no sign, and some answer by themselves.

use permit_kernel::PaneId;
use rmcp::model::{
    CancelledNotification, CancelledNotificationParam, ClientResult, CustomNotification,
    ElicitRequest, ElicitRequestParams, ElicitationAction, ServerNotification,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{Peer, RoleServer};
use serde_json::json;
use std::sync::atomic::{AtomicU64, Ordering};

/// A host labels its buttons Accept and Decline, which could be taken for the decision. It is short,
/// since Claude Code cuts it at the terminal's width.
const MESSAGE: &str = "Decide on permit's review page. Your answer here decides nothing.";

/// The address of a pane on the review page. It holds nothing of the pane but its id, and signs
/// nobody in.
pub(super) struct PaneLink {
    url: String,
    id: String,
}

impl PaneLink {
    /// Only the revisions before 2026-07-28 number a link.
    pub fn new(pane: PaneId, page_url: &str, is_numbered: bool) -> Self {
        static LINKS: AtomicU64 = AtomicU64::new(1);
        let id = is_numbered.then(|| format!("permit-{}", LINKS.fetch_add(1, Ordering::Relaxed)));
        Self { url: format!("{page_url}#/decide/{pane}"), id: id.unwrap_or_default() }
    }

    pub fn request(self) -> ElicitRequest {
        ElicitRequest::new(ElicitRequestParams::UrlElicitationParams {
            meta: None,
            message: MESSAGE.into(),
            url: self.url,
            elicitation_id: self.id,
        })
    }

    /// Offers it by a request of our own, as before revision 2026-07-28, until this is dropped.
    /// The answer decides nothing, since whoever gives it has not seen the pane.
    pub async fn offer(self, peer: Peer<RoleServer>) {
        let completion = Some(json!({ "elicitationId": self.id }));
        let options = PeerRequestOptions::no_options();
        let Ok(request) = peer.send_cancellable_request(self.request().into(), options).await
        else {
            return;
        };
        let withdrawal = CancelledNotificationParam::new(Some(request.id.clone()), None);
        let mut guard =
            LinkGuard { peer, closing: Some(CancelledNotification::new(withdrawal).into()) };
        let response = request.await_response().await;
        // A host that opened the link shows it until it hears that the wait is over.
        let is_opened = matches!(response, Ok(ClientResult::ElicitResult(result))
            if result.action == ElicitationAction::Accept);
        guard.closing = is_opened.then(|| {
            CustomNotification::new("notifications/elicitation/complete", completion).into()
        });
        std::future::pending().await
    }
}

/// Takes a link off the host's screen when dropped.
struct LinkGuard {
    peer: Peer<RoleServer>,
    closing: Option<ServerNotification>,
}

impl Drop for LinkGuard {
    fn drop(&mut self) {
        if let Some(closing) = self.closing.take() {
            let peer = self.peer.clone();
            tokio::spawn(async move { peer.send_notification(closing).await });
        }
    }
}
