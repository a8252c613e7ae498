//! What goes to the community. It is read off the personal log, so a crash can lose none of it.

use super::Memory;
use crate::calibration::{self, Calibration};
use crate::community_view::digest_of;
use crate::{Error, Result};
use permit_kernel::{BlockRef, Datum, Decider, Decision, Facts, Origin, Pane, ReadableId, Request};
use permit_member::protocol::{Class, Verdict};
use permit_member::{Act, Digest, Judge, Member};
use permit_models::ModelConfig;
use permit_store::View;

/// The records that one read of the store looks through.
const RECORDS: u64 = 4096;
/// The ancestors of a block that are looked at for its class.
const ANCESTORS: usize = 256;

type Outgoing = (Act, Option<Datum>);

impl Memory {
    /// Fills the outbox, as must happen before an erasure can destroy a pane, and before a restored log
    /// grows past the cursor. What goes wrong here is met again by the next sync, which reports it.
    pub fn fill_outbox_quietly(&self) {
        if let Ok(Some(mut member)) = self.community_view().open() {
            let _ = self.fill_outbox(&mut member);
        }
    }

    /// Moves the decisions since the last time into the outbox.
    pub(super) fn fill_outbox(&self, member: &mut Member) -> Result<()> {
        loop {
            let start = member.cursor()?;
            let (end, decisions) = self.read(|view| decisions_from(view, start))??;
            if end == start {
                return Ok(());
            }
            let mut acts = Vec::new();
            for (pane, decision) in decisions {
                acts.extend(self.submission(&pane, &decision)?);
                acts.extend(self.verdicts(member, &pane, &decision)?);
            }
            // Another process may have posted these meanwhile.
            member.post(|now| {
                Ok::<_, Error>(if now == start { (end, acts) } else { (now, Vec::new()) })
            })?;
        }
    }

    fn submission(&self, pane: &Pane, decision: &Decision) -> Result<Option<Outgoing>> {
        let (Request::Publish(id), true) = (&pane.request, decision.answer.accepts_all()) else {
            return Ok(None);
        };
        self.read(|view| {
            let block = view.readable(*id).filter(|block| view.state().is_live(block))?;
            let tool = digest_of(view.policy(), block.label.scope()?).unwrap_or_default();
            let (item, class) = (Digest::of_item(&block.datum), class_of(view, *id));
            Some((Act::Submit { item, tool, class }, Some(block.datum)))
        })
    }

    fn verdicts(&self, member: &Member, pane: &Pane, decision: &Decision) -> Result<Vec<Outgoing>> {
        let mut acts = Vec::new();
        for (value, accepts) in pane.verdicts(decision) {
            let tool = value.listing.as_ref().and_then(|it| hex::FromHex::from_hex(&it.tool).ok());
            let item = Digest::of_item(&value.datum);
            // The pane may be from an earlier membership.
            let is_listed = member.replica().item(item)?.is_some();
            if let (Some(tool), Some(judge), true) =
                (tool.map(Digest), self.judge(&decision.decider), is_listed)
            {
                let verdict = if accepts { Verdict::Accept } else { Verdict::Reject };
                acts.push((Act::Verdict { item, tool, verdict, judge }, None));
            }
        }
        Ok(acts)
    }

    /// The last measurement of this model as a verifier, with today's prompt.
    pub fn calibration(&self, config: &ModelConfig) -> Result<Option<Calibration>> {
        let key = calibration::memo_key(config)
            .map_err(|_| Error::Internal("the built-in labelled panes cannot be read"))?;
        Ok(self.read(|view| view.memo(&key))?.and_then(|memo| serde_json::from_str(&memo).ok()))
    }

    /// A model's answers count only once it has been measured to be better than chance.
    fn judge(&self, decider: &Decider) -> Option<Judge> {
        match decider {
            Decider::Person(_) => Some(Judge::Person),
            Decider::Command(_) => Some(Judge::Program),
            Decider::Model(name) => {
                let models = &self.config().models;
                let mut named =
                    models.verifier.iter().chain(&models.agent).filter(|it| it.model == *name);
                let is_fit = |config| {
                    self.calibration(config)
                        .ok()
                        .flatten()
                        .is_some_and(|it| it.overall.beats_chance())
                };
                named.any(is_fit).then_some(Judge::Verifier)
            }
            Decider::Rule { .. } | Decider::Grant { .. } => None,
        }
    }
}

/// Where the search ended, and the decisions on the way. A restored log may be shorter than `start`.
fn decisions_from(view: &View<'_>, start: u64) -> Result<(u64, Vec<(Pane, Decision)>)> {
    let end = start.saturating_add(RECORDS).min(view.size());
    let decisions = view.decisions(start..end)?.into_iter();
    Ok((
        end,
        decisions.filter_map(|(pane, decision)| Some((view.pane(pane)?.pane, decision))).collect(),
    ))
}

/// Whatever came from outside outranks the agent's own words.
fn class_of(view: &View<'_>, id: ReadableId) -> Class {
    let (mut waiting, mut class) = (view.parents(BlockRef::Readable(id)), Class::Agent);
    for _ in 0..ANCESTORS {
        let Some(next) = waiting.pop() else { return class };
        let BlockRef::Untrusted(next) = next else { continue };
        let Some(block) = view.untrusted(next) else { continue };
        match block.origin {
            Origin::Tool(_) | Origin::Community => break,
            Origin::Import | Origin::Paste | Origin::Salvage => class = Class::File,
            // It may come from a transcript in a file.
            Origin::Lesson if block.parents.is_empty() => class = Class::File,
            _ => waiting.extend(block.parents),
        }
    }
    Class::Tool
}
