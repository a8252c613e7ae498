//! `call` and `map` over it, up to the permit.

use super::memory::elements;
use super::{Turn, invalid, unknown_tool};
use crate::datum::excerpt;
use crate::gate::{call_values, needs_pane, note_written};
use crate::pane::parents_of;
use crate::template::{Item, Resolved, Resolver, has_handles};
use crate::{
    Arguments, Call, Closing, Content, Entry, Handle, Job, Next, Obstacle, PaneId, PaneValue,
    Permit, Reply, Request, Subject, Tool,
};

/// Calls that fit their tool's schema, and their values.
struct Checked {
    calls: Vec<Arguments>,
    values: Vec<PaneValue>,
}

impl Turn<'_> {
    pub(super) fn call(&mut self, request: Request, name: &str, template: &Arguments) -> Next {
        let Some(tool) = self.policy().tool(name) else { return unknown_tool(name) };
        let literal = !has_handles(template);
        if !literal && let Err(reason) = self.world.validator.template(tool.definition, template) {
            return misfit(&reason);
        }
        let resolved = Resolver::new(self.world.facts).arguments(template, None);
        match resolved.and_then(|call| self.check(tool, vec![call])) {
            Ok(checked) if !needs_pane(self.world, tool, &checked.values) => {
                self.permit(tool, checked, false, None)
            }
            // With no handle in the call, what is wrong with it tells nothing of untrusted content.
            Err(Obstacle::Misfit(reason)) if literal => misfit(&reason),
            Err(obstacle) if literal => invalid(format!("Send less: {}.", obstacle.describe())),
            checked => self.ask_to_call(request, tool, checked, false),
        }
    }

    pub(super) fn map_call(
        &mut self,
        request: Request,
        list: Handle,
        name: &str,
        template: &Arguments,
    ) -> Next {
        let Some(tool) = self.policy().tool(name) else { return unknown_tool(name) };
        if let Err(reason) = self.world.validator.template(tool.definition, template) {
            return misfit(&reason);
        }
        let mut resolver = Resolver::new(self.world.facts);
        let calls = elements(&mut resolver, list).and_then(|(list, elements)| {
            let call = |value| resolver.arguments(template, Some(Item { value, list }));
            elements.iter().map(call).collect()
        });
        let checked = calls.and_then(|calls| self.check(tool, calls));
        self.ask_to_call(request, tool, checked, true)
    }

    /// Runs an accepted pane's frozen calls, if all that the decider was not asked about still holds.
    pub(super) fn run_accepted(
        &mut self,
        pane: PaneId,
        name: &str,
        calls: Vec<Arguments>,
        batch: bool,
        shown: Vec<PaneValue>,
    ) -> Next {
        let tool = self.policy().tool(name).filter(|tool| self.still_holds(*tool, &calls, &shown));
        let Some(tool) = tool else {
            self.close(pane, Closing::Stale);
            let message = format!(
                "The call on pane {pane} did not run: the tool, or a value that needed no decision, \
                 is no longer trusted as it was. Typed words pass only for a time, and in their own \
                 conversation. Ask the agent again."
            );
            self.notify(message, None);
            return Next::Reply(Reply::declined());
        };
        self.close(pane, Closing::Ran(self.next_handle()));
        self.permit(tool, Checked { calls, values: shown }, batch, Some(pane))
    }

    fn still_holds(&self, tool: Tool<'_>, calls: &[Arguments], shown: &[PaneValue]) -> bool {
        // The definition may have changed, and with it the keys that count as values.
        let frozen =
            |call: &Arguments| Resolved { arguments: call.clone(), from: Default::default() };
        let Ok(now) = self.check(tool, calls.iter().map(frozen).collect()) else { return false };
        let holds = |(now, shown): (&PaneValue, &PaneValue)| {
            (&now.at, now.is_key, &now.datum) == (&shown.at, shown.is_key, &shown.datum)
                && (shown.standing.is_gated() || !now.standing.is_gated())
        };
        now.values.len() == shown.len() && now.values.iter().zip(shown).all(holds)
    }

    fn check(&self, tool: Tool<'_>, calls: Vec<Resolved>) -> Result<Checked, Obstacle> {
        for call in &calls {
            let fits = self.world.validator.arguments(tool.definition, &call.arguments);
            fits.map_err(|reason| Obstacle::Misfit(excerpt(&reason)))?;
        }
        let values = call_values(self.world, tool, &calls)?;
        Ok(Checked { calls: calls.into_iter().map(|call| call.arguments).collect(), values })
    }

    fn ask_to_call(
        &mut self,
        request: Request,
        tool: Tool<'_>,
        checked: Result<Checked, Obstacle>,
        batch: bool,
    ) -> Next {
        let tool = tool.name.to_owned();
        let (subject, mut values) = match checked {
            Ok(Checked { calls, values }) => (Subject::Call { tool, calls, batch }, values),
            Err(obstacle) => (Subject::Blocked { tool: Some(tool), obstacle }, Vec::new()),
        };
        note_written(self.world, &mut values);
        self.open(request, subject, values, Vec::new())
    }

    /// The one place where a [`Call`] is made.
    fn permit(
        &mut self,
        tool: Tool<'_>,
        checked: Checked,
        batch: bool,
        pane: Option<PaneId>,
    ) -> Next {
        let handle = self.next_handle();
        let parents = parents_of(&checked.values);
        let entry = Entry::Started { handle, tool: Some(tool.name.to_owned()), pane };
        self.emit(entry, parents.clone(), Content::Calls(checked.calls.clone()));
        let calls = checked.calls.into_iter().map(|arguments| Call::new(tool, arguments)).collect();
        Next::Run(Permit { job: Job { handle, tool: tool.name.to_owned(), batch, parents }, calls })
    }
}

fn misfit(reason: &str) -> Next {
    invalid(format!("The arguments do not fit the tool's schema: {}", excerpt(reason)))
}
