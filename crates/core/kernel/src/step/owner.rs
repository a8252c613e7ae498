//! The owner's own acts.

use super::{Turn, plain};
use crate::datum::excerpt;
use crate::deposit::check_text;
use crate::limits::BLOCK_BYTES;
use crate::{
    Basis, Content, Datum, Deposit, Entry, Label, Next, Origin, Payload, Readable, ReadableId,
    Refusal, Reply, Settings, Withdrawer,
};

impl Turn<'_> {
    pub(super) fn typed(&mut self, basis: Basis, text: String) -> Result<Next, Refusal> {
        check_text(&text)?;
        let datum = Datum::string(text);
        Ok(Next::Stored(self.store_readable(Label::Typed, basis, datum, Vec::new())))
    }

    /// An edit never raises trust: that of any other block can only be a deposit.
    pub(super) fn retyped(&mut self, id: ReadableId, text: String) -> Result<Next, Refusal> {
        if self.live_block(id)?.label != Label::Typed {
            return Err(Refusal::NotTyped(id));
        }
        let stored = self.typed(Basis::Keyboard, text)?;
        self.log(Entry::Withdrawn { id, by: Withdrawer::Owner });
        Ok(stored)
    }

    pub(super) fn deposit(&mut self, deposit: Deposit) -> Result<Next, Refusal> {
        deposit.check()?;
        let (origin, payload, parents) = deposit.into_block();
        self.store_untrusted(None, origin, payload, parents);
        Ok(Next::Done)
    }

    /// The agent learns that there was a paste, and nothing about it.
    pub(super) fn pasted(&mut self, text: String, about: &str) -> Next {
        let handle = self.next_handle();
        if text.len() > BLOCK_BYTES {
            self.log(Entry::Issued { handle });
            self.notify(format!("A paste is not kept: {}.", Refusal::TextTooLarge), None);
        } else {
            let payload = Payload { about: excerpt(about), ..plain(Datum::string(text)) };
            self.store_untrusted(Some(handle), Origin::Paste, payload, Vec::new());
        }
        Next::Reply(Reply::issued(handle, None))
    }

    pub(super) fn owner_forgets(&mut self, id: ReadableId) -> Next {
        match self.world.facts.readable(id) {
            None => return Next::Refused(Refusal::NoSuchBlock(id)),
            Some(block) if block.withdrawn => {}
            Some(_) => self.log(Entry::Withdrawn { id, by: Withdrawer::Owner }),
        }
        Next::Done
    }

    pub(super) fn restore(&mut self, id: ReadableId) -> Next {
        match self.world.facts.readable(id) {
            None => return Next::Refused(Refusal::NoSuchBlock(id)),
            Some(block) if self.state.has_lapsed(id, &block.label) => {
                return Next::Refused(Refusal::Lapsed(id));
            }
            Some(block) if block.withdrawn => self.log(Entry::Restored { id }),
            Some(_) => {}
        }
        Next::Done
    }

    pub(super) fn live_block(&self, id: ReadableId) -> Result<Readable, Refusal> {
        let block = self.world.facts.readable(id).ok_or(Refusal::NoSuchBlock(id))?;
        self.state.require_live(&block).map(|()| block)
    }

    /// A declared value is a typed block for as long as it is declared. A pin outlasts its server's
    /// place in the settings, since the confirmations for its tools do.
    pub(super) fn configure(&mut self, settings: Settings) {
        if self.policy().settings == settings {
            return;
        }
        let mut policy = self.policy().clone();
        for (_, id) in policy.declared.extract_if(.., |text, _| !settings.declared.contains(text)) {
            self.owner_forgets(id);
        }
        for text in &settings.declared {
            if !policy.declared.contains_key(text) {
                let datum = Datum::string(text);
                let id = self.store_readable(Label::Typed, Basis::Configuration, datum, Vec::new());
                policy.declared.insert(text.clone(), id);
            }
        }
        policy.settings = settings;
        self.emit(Entry::Policy, Vec::new(), Content::Policy(Box::new(policy)));
    }
}
