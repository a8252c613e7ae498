//! The owner's own acts.

use super::{Turn, plain};
use crate::datum::excerpt;
use crate::limits::BLOCK_BYTES;
use crate::{
    Basis, Content, Datum, Entry, Label, Next, Origin, Payload, ReadableId, Refusal, Reply,
    Request, Scope, Settings, UntrustedId, Withdrawer,
};

impl Turn<'_> {
    pub(super) fn typed(&mut self, text: String) -> Next {
        if text.trim().is_empty() {
            return Next::Refused(Refusal::EmptyText);
        }
        if text.len() > BLOCK_BYTES {
            return Next::Refused(Refusal::TextTooLarge);
        }
        Next::Stored(self.store_readable(
            Label::Typed,
            Basis::Keyboard,
            Datum::string(text),
            vec![],
        ))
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

    pub(super) fn review_note(&mut self, id: UntrustedId) -> Next {
        let request = Request::Note(id);
        if let Some(status) = self.world.live_pane(&request) {
            return Next::Wait(status.pane.id);
        }
        let note = self.world.facts.untrusted(id);
        let note = note.filter(|block| matches!(block.origin, Origin::Note | Origin::Salvage));
        match note.and_then(|block| block.payload) {
            Some(note) => {
                self.ask_to_release(request, Scope::Read, Ok((id, note.datum)), Vec::new())
            }
            None => Next::Refused(Refusal::NoSuchNote(id)),
        }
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
