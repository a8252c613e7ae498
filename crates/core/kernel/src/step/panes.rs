//! Opening panes, and answering the operations that wait on them.

use super::Turn;
use crate::budget::ONE_OF_SEVERAL;
use crate::datum::excerpt;
use crate::gate::release_values;
use crate::limits::{OPEN_PANES, PANE_SOURCES};
use crate::{
    Answer, BlockRef, Closing, Content, Datum, Entry, Instruction, Next, Obstacle, Pane, PaneId,
    PaneStatus, PaneValue, Ran, Refusal, Reply, Request, Scope, Source, State, Subject,
    UntrustedId, Verdict,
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
        let shares = if let Subject::Keep { .. } = subject { values.len() } else { 1 };
        let sources = self.trace(&values, &fresh, shares * PANE_SOURCES);
        let instruction = self.instruction().filter(|_| matches!(request, Request::Agent(_)));
        let day = self.state.day.clone();
        let takes_grant = matches!(&subject, Subject::Call { tool, .. }
            if self.policy().tool(tool).is_some_and(|tool| !tool.confirms_every_call()));
        let pane = Pane { id, day, request, subject, values, sources, instruction, takes_grant };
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
                self.stop(request, tool, obstacle, fresh)
            }
        }
    }

    /// Ends a request that cannot be met. Unless the `outcome` rule tells the agent so, it gets a pane
    /// that can only be dismissed, which it cannot tell from a refusal. With no room for a pane it is
    /// refused like any other, or else that refusal would tell, unlogged, that a request is sound.
    pub(super) fn stop(
        &mut self,
        request: Request,
        tool: Option<String>,
        obstacle: Obstacle,
        fresh: Vec<Source>,
    ) -> Next {
        let is_crowded = self.is_at_pane_limit() && self.oldest_uncollected().is_none();
        if is_crowded || !self.state.may_tell(&self.policy().settings, ONE_OF_SEVERAL) {
            return self.open(request, Subject::Blocked { tool, obstacle }, Vec::new(), fresh);
        }
        let is_empty = obstacle.is_emptiness();
        self.log(Entry::Stopped { is_empty });
        let what = tool.map_or("A request".into(), |tool| format!("A request for {tool}"));
        self.notify(format!("{what} was stopped: {}.", obstacle.describe()), obstacle.quote());
        Next::Reply(Reply::stopped(is_empty))
    }

    pub(super) fn close(&mut self, pane: PaneId, closing: Closing) {
        self.log(Entry::Closed { pane, closing });
    }

    pub(super) fn collect(&mut self, pane: PaneId, over: bool) -> Next {
        // The pane of a call that has run may have been erased since.
        if let Some(ran) = self.state.ran.get(&pane) {
            return self.collect_ran(pane, *ran, over);
        }
        match self.world.facts.pane(pane) {
            Some(status) if matches!(status.pane.request, Request::Agent(_)) => {
                self.resume(status, over)
            }
            _ => Next::Reply(Reply::declined()),
        }
    }

    /// The first to find a pane decided spends it. Others who waited on it get the same answer.
    pub(super) fn resume(&mut self, status: PaneStatus, over: bool) -> Next {
        let PaneStatus { pane, decision, closing, .. } = status;
        let id = pane.id;
        if let Some(ran) = self.state.ran.get(&id) {
            return self.collect_ran(id, *ran, over);
        }
        Next::Reply(match (closing, decision.map(|decision| decision.answer)) {
            (None, None) if !over => return Next::Wait(id),
            (None, None) => {
                self.log(Entry::Pending { pane: id });
                Reply::pending()
            }
            (None, Some(answer)) if answer.accepts_all() && pane.rows() > 0 => {
                return self.run_accepted(pane, &answer);
            }
            (None, Some(answer)) => {
                let reply = released(pane, &answer);
                self.close(id, if reply.is_some() { Closing::Released } else { Closing::Declined });
                reply.unwrap_or_else(Reply::declined)
            }
            (Some(Closing::Ran(handle)), _) if !over && self.state.running.contains(&handle) => {
                return Next::Wait(id);
            }
            (Some(Closing::Ran(handle)), _) => Reply::issued(handle, None),
            (Some(Closing::Released), Some(answer)) => {
                released(pane, &answer).unwrap_or_else(Reply::declined)
            }
            (Some(_), _) => Reply::declined(),
        })
    }

    /// The call started when it was accepted, so the agent only gets its handle.
    fn collect_ran(&mut self, id: PaneId, Ran { handle, outcome }: Ran, over: bool) -> Next {
        if !over && self.state.running.contains(&handle) {
            return Next::Wait(id);
        }
        self.close(id, Closing::Ran(handle));
        Next::Reply(Reply::issued(handle, outcome))
    }

    /// At the limit, the oldest decision that no agent came back for gives way. A pane whose call has
    /// run neither counts nor gives way, since the agent's repeat would then run it again.
    fn make_room(&mut self) -> bool {
        !self.is_at_pane_limit()
            || self.oldest_uncollected().map(|pane| self.close(pane, Closing::Expired)).is_some()
    }

    fn is_at_pane_limit(&self) -> bool {
        let State { live_panes, ran, .. } = &self.state;
        live_panes.len().saturating_sub(ran.len()) >= OPEN_PANES
    }

    fn oldest_uncollected(&self) -> Option<PaneId> {
        self.state.decided_panes().find(|pane| !self.state.ran.contains_key(pane))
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

/// What the agent is told of a decided pane that runs nothing, unless that is `declined`.
fn released(pane: Pane, answer: &Answer) -> Option<Reply> {
    match pane.subject {
        Subject::Release { datum, .. } if answer.accepts_all() => Some(Reply::released(datum.text)),
        Subject::Keep { .. } => {
            let asked = pane.values.len();
            let kept =
                (0..asked).filter(|nth| answer.verdict(*nth) == Some(Verdict::Accept)).count();
            (kept > 0).then(|| Reply::kept(kept, asked))
        }
        _ => None,
    }
}
