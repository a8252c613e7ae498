//! The agent's notes.

use super::memory::elements;
use super::{Turn, plain, untrusted_refs};
use crate::template::{Item, Resolver};
use crate::{
    BlockRef, Datum, Entry, Handle, Next, Obstacle, Origin, Reply, Request, Scope, Source, Subject,
    Untrusted, UntrustedId,
};

/// A note's text, and the blocks that its handles stood for.
type Note = (Datum, Vec<UntrustedId>);

impl Turn<'_> {
    pub(super) fn remember(&mut self, request: Request, text: &str, confirm: bool) -> Next {
        let note = Resolver::new(self.world.facts).string(text, None);
        if confirm {
            let mut fresh = Vec::new();
            let held = note.map(|(datum, from)| {
                let datum = Datum::string(datum.text);
                let block = self.store_note(None, datum.clone(), &from);
                fresh.push(Source { about: Some(String::new()), ..Source::from(&block) });
                (block.id, datum)
            });
            return self.ask_to_release(request, Scope::Read, held, fresh);
        }
        let handle = self.next_handle();
        match note {
            Ok((datum, from)) => drop(self.store_note(Some(handle), datum, &from)),
            Err(obstacle) => self.lose_note(handle, &obstacle, text),
        }
        Next::Reply(Reply::noted(handle))
    }

    /// With `confirm`, the notes share a pane, on which each is decided on its own.
    pub(super) fn remember_all(
        &mut self,
        request: Request,
        texts: &[String],
        confirm: bool,
    ) -> Next {
        let mut resolver = Resolver::new(self.world.facts);
        let notes = texts.iter().map(|text| resolver.string(text, None)).collect();
        let notes: Vec<Note> = match (notes, confirm) {
            (notes, false) => return self.store_list(notes, &texts.join("\n")),
            (Err(obstacle), true) => return self.stop(request, None, obstacle, Vec::new()),
            (Ok(notes), true) => notes,
        };
        let mut fresh = Vec::new();
        let mut values = Vec::new();
        for (place, (datum, from)) in notes.into_iter().enumerate() {
            let datum = Datum::string(datum.text);
            let block = self.store_note(None, datum.clone(), &from);
            fresh.push(Source { about: Some(String::new()), ..Source::from(&block) });
            values.push(self.to_keep(place, block.id, datum));
        }
        self.open(request, Subject::Keep { replaces: Vec::new() }, values, fresh)
    }

    pub(super) fn map_remember(&mut self, list: Handle, text: &str) -> Next {
        let mut resolver = Resolver::new(self.world.facts);
        let notes = elements(&mut resolver, list).and_then(|(list, elements)| {
            let note = |value| resolver.string(text, Some(Item { value, list }));
            elements.iter().map(note).collect()
        });
        self.store_list(notes, text)
    }

    /// Stores each note, and their list under one handle. `asked` is what the agent wrote.
    fn store_list(&mut self, notes: Result<Vec<Note>, Obstacle>, asked: &str) -> Next {
        let handle = self.next_handle();
        match notes {
            Ok(notes) => {
                let texts = notes.iter().map(|(datum, _)| datum.text.as_str()).collect();
                let stored =
                    notes.into_iter().map(|(datum, from)| self.store_note(None, datum, &from));
                let parents = stored.map(|block| BlockRef::Untrusted(block.id)).collect();
                self.store_untrusted(
                    Some(handle),
                    Origin::Notes,
                    plain(Datum::of(&texts)),
                    parents,
                );
            }
            Err(obstacle) => self.lose_note(handle, &obstacle, asked),
        }
        Next::Reply(Reply::noted(handle))
    }

    /// A note is text, whatever its handles held.
    fn store_note(
        &mut self,
        handle: Option<Handle>,
        datum: Datum,
        from: &[UntrustedId],
    ) -> Untrusted {
        let payload = plain(Datum::string(datum.text));
        self.store_untrusted(handle, Origin::Note, payload, untrusted_refs(from))
    }

    fn lose_note(&mut self, handle: Handle, obstacle: &Obstacle, text: &str) {
        self.log(Entry::Issued { handle });
        self.notify(format!("A note is not stored: {}.", obstacle.describe()), Some(text));
    }
}
