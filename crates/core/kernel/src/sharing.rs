//! Which decisions leave the machine as verdicts for the community.

use crate::{Answer, Decider, Decision, Pane, PaneValue, Subject, Verdict};
use serde::{Deserialize, Serialize};

/// How a value stood in the community when its pane opened.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// Such as `c12`.
    pub item: String,
    /// The community's name for the pane's scope.
    pub tool: String,
    /// Their weight, at that tool.
    pub endorsements: u32,
    pub quorum: u32,
    pub disputed: bool,
}

impl Pane {
    /// Whether a decision on this value says anything of it for a whole tool, which is what a
    /// community promotes. One on a call's content, or on what `accept` would not keep, does not.
    pub fn can_be_verdict(&self, value: &PaneValue) -> bool {
        !matches!(self.subject, Subject::Call { .. })
            || value.target.as_ref().is_some_and(|target| target.is_kept && !target.is_content)
    }

    /// The listed values that this decision is a verdict on, each with whether it accepts.
    ///
    /// A decider must have been able to reject just those bytes. A rule or a grant cannot, and the
    /// rejection of several values at once would not say which was wrong.
    pub fn verdicts(&self, decision: &Decision) -> Vec<(&PaneValue, bool)> {
        let is_one_by_one = matches!(decision.answer, Answer::Each(_)) || self.gated().count() == 1;
        let is_unattended =
            matches!(decision.decider, Decider::Rule { .. } | Decider::Grant { .. });
        if is_unattended || !self.takes_each() || !is_one_by_one {
            return Vec::new();
        }
        let judged = self.gated().enumerate().filter_map(|(nth, (_, value))| {
            match (decision.answer.verdict(nth)?, &self.subject) {
                (Verdict::Once, Subject::Keep { .. }) => None,
                (verdict, _) => Some((value, verdict != Verdict::Reject)),
            }
        });
        judged.filter(|(value, _)| value.listing.is_some() && self.can_be_verdict(value)).collect()
    }
}
