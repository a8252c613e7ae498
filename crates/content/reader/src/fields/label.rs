//! What a label says of its value, whatever the question.

use crate::question::{Matches, Question};

/// A longer key names no field.
const NAME_BYTES: usize = 128;

/// The kind of value that a label announces.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Class {
    /// No label, or one for running text.
    #[default]
    Prose,
    Sender,
    Recipient,
    Subject,
    /// Just "date", which in a mail's head is the day that it was sent.
    Date,
    /// A key for programs, which may look like an address or a URL and is neither.
    Identifier,
    /// How many records a listing has in all.
    Count,
    Other,
}

/// A field's name, with the question's words that it holds.
#[derive(Clone, Copy)]
pub(crate) struct Label<'a> {
    pub name: &'a str,
    pub words: Matches,
    pub class: Class,
}

impl<'a> Label<'a> {
    pub fn of(name: &'a str, question: &Question<'_>) -> Self {
        let is_long = name.len() > NAME_BYTES;
        let name = name.get(..name.floor_char_boundary(NAME_BYTES)).unwrap_or_default();
        let bare: String = name.chars().filter(char::is_ascii_alphabetic).collect();
        let bare = bare.to_ascii_lowercase();
        let is_id = ["_id", "-id", " id", "Id", "ID", "_ids", "Ids", "oken"];
        let class = match bare.as_str() {
            "body" | "content" | "text" | "description" | "snippet" | "message" | "result"
            | "output" | "note" | "notes" | "value" | "bodyplain" | "preview" => Class::Prose,
            "from" | "sender" | "author" | "organizer" => Class::Sender,
            "to" | "cc" | "bcc" | "recipient" | "recipients" | "torecipients" => Class::Recipient,
            "subject" => Class::Subject,
            "date" => Class::Date,
            "id" | "uid" | "guid" | "ctag" | "etag" | "references" | "inreplyto" | "schema"
            | "xmlns" | "namespace" => Class::Identifier,
            _ if is_id.iter().any(|ending| name.ends_with(ending)) => Class::Identifier,
            _ => Class::Other,
        };
        // It names the mail that was answered, and not where answers go.
        let is_misleading = bare == "inreplyto" && !question.has(&["in"]);
        let words = match is_misleading || is_long {
            true => Matches { more: true, ..Matches::default() },
            false => question.matches_label(name),
        };
        Self { name, words, class }
    }
}
