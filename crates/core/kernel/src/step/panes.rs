//! Opening panes, and answering the operations that wait on them.

use super::Turn;
use crate::datum::excerpt;
use crate::gate::release_values;
use crate::limits::{OPEN_PANES, PANE_SOURCES};
use crate::{
    BlockRef, Closing, Content, Datum, Entry, Instruction, Next, Obstacle, Pane, PaneId,
    PaneStatus, PaneValue, Refusal, Reply, Request, Scope, Source, Subject, UntrustedId,
};
use std::collections::{BTreeSet, VecDeque};

impl Turn<'_> {
    /// `fresh` describes the blocks that this step stored, which the world does not know yet.
    pub(super) fn open(
        &mut self,
        request: Request,
        subject: Subject,
        values: Vec<PaneValue>,
        fresh: Vec<Source>,
    ) -> Next {
        if !self.make_room() {
            return match request {
                Request::Agent(_) => Next::Reply(Reply::crowded()),
                Request::Review(_) | Request::Server(_) | Request::Publish(_) => {
                    Next::Refused(Refusal::TooManyPanes)
                }
            };
        }
        let id = PaneId(self.state.counters.panes + 1);
        let shares = if let Request::Review(blocks) = &request { blocks.len() } else { 1 };
        let sources = self.trace(&values, &fresh, shares * PANE_SOURCES);
        let instruction = self.instruction().filter(|_| matches!(request, Request::Agent(_)));
        let day = self.state.day.clone();
        let pane = Pane { id, day, request, subject, values, sources, instruction };
        self.emit(Entry::Opened { pane: id }, pane.parents(), Content::Pane(Box::new(pane)));
        Next::Wait(id)
    }

    pub(super) fn ask_to_release(
        &mut self,
        request: Request,
        scope: Scope,
        held: Result<(UntrustedId, Datum), Obstacle>,
        fresh: Vec<Source>,
    ) -> Next {
        let shown = held.and_then(|(block, datum)| {
            Ok((release_values(self.world, &scope, &datum, block)?, datum))
        });
        match (shown, scope) {
            (Ok((values, datum)), scope) => {
                self.open(request, Subject::Release { scope, datum }, values, fresh)
            }
            (Err(obstacle), scope) => {
                let tool = if let Scope::Tool(tool) = scope { Some(tool) } else { None };
                self.open(request, Subject::Blocked { tool, obstacle }, Vec::new(), fresh)
            }
        }
    }

    pub(super) fn close(&mut self, pane: PaneId, closing: Closing) {
        self.log(Entry::Closed { pane, closing });
    }

    pub(super) fn collect(&mut self, pane: PaneId, over: bool) -> Next {
        match self.world.facts.pane(pane) {
            Some(status) if matches!(status.pane.request, Request::Agent(_)) => {
                self.resume(status, over)
            }
            _ => Next::Reply(Reply::declined()),
        }
    }

    /// The first to find a pane decided spends it. Others who waited on it get the same answer.
    pub(super) fn resume(&mut self, status: PaneStatus, over: bool) -> Next {
        let Pane { id, subject, values, .. } = status.pane;
        let accepted = status.decision.map(|decision| decision.answer.accepts_all());
        Next::Reply(match (status.closing, accepted, subject) {
            (None, None, _) if !over => return Next::Wait(id),
            (None, None, _) => {
                self.log(Entry::Pending { pane: id });
                Reply::pending()
            }
            (None, Some(true), Subject::Call { tool, calls, batch }) => {
                return self.run_accepted(id, &tool, calls, batch, values);
            }
            (None, Some(true), Subject::Release { datum, .. }) => {
                self.close(id, Closing::Released);
                Reply::released(datum.text)
            }
            (None, Some(_), _) => {
                self.close(id, Closing::Declined);
                Reply::declined()
            }
            (Some(Closing::Ran(handle)), ..) if !over && self.state.running.contains(&handle) => {
                return Next::Wait(id);
            }
            (Some(Closing::Ran(handle)), ..) => Reply::issued(handle, None),
            (Some(Closing::Released), _, Subject::Release { datum, .. }) => {
                Reply::released(datum.text)
            }
            (Some(_), ..) => Reply::declined(),
        })
    }

    /// At the limit, the oldest decision that no agent came back for gives way.
    fn make_room(&mut self) -> bool {
        if self.state.live_panes.len() < OPEN_PANES {
            return true;
        }
        let decided = self.state.live_panes.iter().find(|(_, decided)| **decided);
        decided.map(|(pane, _)| *pane).map(|pane| self.close(pane, Closing::Expired)).is_some()
    }

    fn instruction(&self) -> Option<Instruction> {
        let block = self.world.instruction()?;
        Some(Instruction { id: block.id, day: block.day, text: excerpt(&block.datum.text) })
    }

    /// The values' blocks and their ancestors, nearest first.
    fn trace(&self, values: &[PaneValue], fresh: &[Source], most: usize) -> Vec<Source> {
        let mut waiting: VecDeque<_> = values.iter().flat_map(|value| value.from.clone()).collect();
        let (mut seen, mut sources) = (BTreeSet::new(), Vec::new());
        while let Some(id) = waiting.pop_front().filter(|_| sources.len() < most) {
            if !seen.insert(id) {
                continue;
            }
            let stored = || self.world.facts.untrusted(id).as_ref().map(Source::from);
            let source = fresh.iter().find(|source| source.id == id).cloned().or_else(stored);
            for parent in source.iter().flat_map(|source| &source.parents) {
                if let BlockRef::Untrusted(parent) = parent {
                    waiting.push_back(*parent);
                }
            }
            sources.extend(source);
        }
        sources
    }
}
