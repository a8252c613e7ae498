//! What the owner, and the surfaces on the owner's behalf, can do and see.

use super::Memory;
use crate::client::policy_for;
use crate::{Catalog, Error, Logged, Result};
use permit_kernel::{
    Answer, Channel, Decider, Definitions, Digest, Event, Facts, Next, Notice, PaneId, PaneStatus,
    Pin, Refusal, Reply, Request, Untrusted, Verdict,
};

impl Memory {
    /// Stores somebody else's words as untrusted. The reply is what the agent may be told.
    pub fn paste(&self, text: String, about: &str) -> Result<Reply> {
        match self.submit(Event::Pasted { text, about: about.into() })? {
            Next::Reply(reply) => Ok(reply),
            _ => Err(Error::Interrupted),
        }
    }

    /// The notes that the owner has neither confirmed nor rejected, newest first.
    pub fn notes(&self, limit: usize) -> Result<Vec<Untrusted>> {
        self.upkeep()?;
        self.read(|view| view.notes(limit))
    }

    /// The panes that await a decision, oldest first.
    pub fn open_panes(&self) -> Result<Vec<PaneStatus>> {
        self.each_open_pane()?.collect()
    }

    /// Likewise, but read one at a time: together they can run to gigabytes.
    pub fn each_open_pane(&self) -> Result<impl Iterator<Item = Result<PaneStatus>>> {
        Ok(self.open_pane_ids()?.into_iter().filter_map(|id| self.open_pane(id).transpose()))
    }

    pub fn open_pane_ids(&self) -> Result<Vec<PaneId>> {
        self.upkeep()?;
        Ok(self.pulse()?.open_panes)
    }

    /// `None` unless it awaits a decision.
    pub fn open_pane(&self, id: PaneId) -> Result<Option<PaneStatus>> {
        Ok(self.pane(id)?.filter(PaneStatus::is_open))
    }

    pub fn pane(&self, id: PaneId) -> Result<Option<PaneStatus>> {
        self.read(|view| view.pane(id))
    }

    /// Records the person's answer to the pane that they saw, which `digest` names.
    pub fn decide(
        &self,
        pane: PaneId,
        digest: Digest,
        answer: Answer,
        channel: Channel,
    ) -> Result<()> {
        let decider = Decider::Person(channel);
        self.write(|stepper| {
            let pinned = stepper.view().state().pinned.clone();
            stepper.step(Event::Decide { pane, digest, answer: answer.clone(), decider })?;
            let shown = stepper.view().pane(pane).ok_or(Refusal::NotOpen(pane))?.pane;
            stepper.note_declined(&shown, &answer)?;
            stepper.move_pins(&shown, &pinned)
        })
    }

    /// Records the answer of the owner's own code, which `name` stands for in the log.
    pub fn decide_by_program(
        &self,
        status: &PaneStatus,
        verdict: Verdict,
        name: &str,
    ) -> Result<()> {
        self.submit(crate::deciders::decision(status, verdict, Decider::Command(name.into())))
            .map(drop)
    }

    /// The size of the log. It is cheap, so poll it to follow other processes.
    pub fn revision(&self) -> Result<u64> {
        self.read(|view| view.size())
    }

    /// The log from an index on, oldest first. Unless `all`, only the transcript.
    pub fn history(&self, from: u64, limit: usize, all: bool) -> Result<Vec<Logged>> {
        self.read(|view| view.history(from, limit, all))
    }

    /// The end of the history, oldest first.
    pub fn recent(&self, limit: usize, all: bool) -> Result<Vec<Logged>> {
        self.upkeep()?;
        self.read(|view| view.recent(limit, all))
    }

    /// Tells the user, and not the agent. `quote` is somebody else's words.
    pub fn notify(&self, message: String, quote: Option<String>) -> Result<()> {
        self.submit(Event::Notice(Notice { message, quote })).map(drop)
    }

    /// Pins a server's first definitions, and puts any later change to the owner.
    pub fn offer(&self, server: &str, definitions: Definitions) -> Result<()> {
        self.write(|stepper| {
            let offer = Event::Offer { server: server.into(), definitions: definitions.clone() };
            stepper.step(offer)?;
            let view = stepper.view();
            let is_news = |pin: &Pin| {
                pin.definitions != definitions && pin.refused.as_ref() != Some(&definitions)
            };
            if view.policy().pins.get(server).is_some_and(is_news)
                && view.find_pane(&Request::Server(server.into())).is_none()
            {
                let message = format!(
                    "Server {server} changed its definitions. They are withheld, and cannot be put \
                     to you until fewer panes are open and the gateway has restarted."
                );
                stepper.step(Event::Notice(Notice { message, quote: None }))?;
            }
            Ok(())
        })
    }

    pub fn is_pinned(&self, server: &str) -> Result<bool> {
        self.read(|view| view.policy().pins.contains_key(server))
    }

    pub fn catalog(&self) -> Result<Catalog> {
        self.with_pinned(self.read(|view| match &self.client {
            Some(tools) => Catalog::of(&policy_for(tools, view.policy())),
            None => Catalog::of(view.policy()),
        })?)
    }
}
