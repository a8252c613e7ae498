//! Sending one notification for each pane that comes to the person.
//!
//! Whoever finds that it is the person's turn may ask for one. A memo is kept before it is sent, so
//! of all the processes that ask, only the first sends.

use super::{Agent, Ticket};
use crate::Result;
use crate::blocking::blocking;
use crate::config::{DeciderConfig, Notify};
use crate::memory::{Memory, Stepper};
use crate::notification::Notification;
use crate::telemetry::{report, report_cause};
use permit_kernel::{Facts, PaneId};
use permit_store::{Lock, MemoKey, View};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// What a thread gets beyond the time-out, for its memo and its notice.
const WRITES: Duration = Duration::from_secs(2);

/// The threads that are sending, each with its deadline. Dropping this waits for them, since a
/// library's program may end as soon as its call is `pending`.
#[derive(Default)]
pub(super) struct Senders(Mutex<Vec<(JoinHandle<()>, Instant)>>);

impl Drop for Senders {
    fn drop(&mut self) {
        for (thread, deadline) in self.0.get_mut().unwrap_or_else(PoisonError::into_inner) {
            while !thread.is_finished() && Instant::now() < *deadline {
                thread::sleep(Duration::from_millis(10));
            }
        }
    }
}

impl Agent {
    /// Notifies of the ticket's pane, unless a decider may still settle it.
    pub(super) fn notify_if_persons_turn(&self, ticket: &Ticket) {
        let pane = ticket.pane_id();
        let is_decided = ticket.status.decision.is_some();
        if self.config().notify.is_none() || is_decided || self.consulting().contains(&pane) {
            return;
        }
        // A repeated call cannot tell which pane another process is deciding on.
        let is_idle = || {
            let site = self.memory.home().site();
            site.is_ok_and(|site| blocking(|| site.is_unlocked(&self.deciders_lock())))
        };
        if ticket.is_new || !self.has_slow_deciders() || is_idle() {
            self.notify_of(pane);
        }
    }

    /// While this is held, other processes leave the notification to this one.
    pub(super) fn hold_back_notifications(&self) -> Option<Lock> {
        self.config().notify.as_ref().filter(|_| self.has_slow_deciders())?;
        blocking(|| self.memory.home().site().ok()?.lock_shared(&self.deciders_lock()).ok())
    }

    /// It returns at once, and cannot fail. The thread has a runtime of its own, since the caller's
    /// may stand still between calls.
    pub(super) fn notify_of(&self, pane: PaneId) {
        let Some(to) = self.config().notify.clone() else { return };
        let deadline = Instant::now() + to.timeout + WRITES;
        let (memory, under_way) = (self.memory.clone(), self.under_way.token());
        let spawned = thread::Builder::new().spawn(move || {
            send_once(&memory, &to, pane).unwrap_or_else(|error| report(&error));
            drop(under_way);
        });
        let mut threads = self.senders.0.lock().unwrap_or_else(PoisonError::into_inner);
        threads.retain(|(thread, _)| !thread.is_finished());
        match spawned {
            Ok(thread) => threads.push((thread, deadline)),
            Err(error) => report_cause(
                &format!("no notification can be sent: {error}"),
                "Check this user's limit on processes.",
            ),
        }
    }

    fn has_slow_deciders(&self) -> bool {
        let mut chain = self.config().gate.deciders.iter();
        chain.any(|it| matches!(it, DeciderConfig::Command { .. } | DeciderConfig::Verifier { .. }))
    }

    fn deciders_lock(&self) -> String {
        self.memory.home().own_name("deciders")
    }
}

fn send_once(memory: &Memory, to: &Notify, pane: PaneId) -> Result<()> {
    let key = MemoKey::Notified(pane);
    let is_due = |view: &View<'_>| view.state().is_undecided(pane) && view.memo(&key).is_none();
    if !memory.read(is_due)? {
        return Ok(());
    }
    let claim = |stepper: &mut Stepper<'_, '_>| {
        if !is_due(stepper.view()) {
            return Ok(None);
        }
        stepper.keep(&key, "")?;
        stepper.opened_pane(pane).map(Some)
    };
    let Some(status) = memory.write(claim)? else { return Ok(()) };
    let notification = Notification::of(&status.pane, memory.home());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let sent = runtime.map_err(|error| error.to_string()).and_then(|runtime| {
        let sent = runtime.block_on(notification.send(to, memory.home()));
        // The look-up of a host's name cannot be cancelled.
        runtime.shutdown_background();
        sent
    });
    sent.or_else(|cause| {
        let message =
            format!("[notify] failed for pane {pane}. `permit notify test` tries it again.");
        memory.notify(message, Some(cause))
    })
}
