//! The little English that the reader knows. Words of other languages match only themselves.

use permit_kernel::Kind;

/// Something that a question may ask for, and that a text may label in other words.
pub(crate) struct Role {
    /// A value of this kind must be labelled so: a tax is not the total for being the only number.
    pub binds: Option<Kind>,
    pub asked: &'static [&'static str],
    pub labelled: &'static [&'static str],
    pub is_money: bool,
}

const fn role(
    binds: Option<Kind>,
    asked: &'static [&'static str],
    labelled: &'static [&'static str],
) -> Role {
    Role { binds, asked, labelled, is_money: false }
}

const fn money(asked: &'static [&'static str], labelled: &'static [&'static str]) -> Role {
    Role { is_money: true, ..role(Some(Kind::Number), asked, labelled) }
}

const EMAIL: Option<Kind> = Some(Kind::Email);
const DATE: Option<Kind> = Some(Kind::Date);

pub(crate) const ROLES: [Role; 17] = [
    role(EMAIL, &["sender", "author", "wrote"], &["from", "sender", "author"]),
    role(EMAIL, &["recipient", "receiver", "addressee"], &["to", "recipient"]),
    role(EMAIL, &["reply", "replyto"], &["reply", "replyto", "respond"]),
    role(EMAIL, &["cc"], &[]),
    role(EMAIL, &["bcc"], &[]),
    role(DATE, &["due", "deadline"], &["due", "deadline", "by", "before", "until"]),
    role(DATE, &["start", "begin"], &["start", "begin", "from"]),
    role(DATE, &["end", "finish"], &["end", "finish", "until", "to"]),
    role(DATE, &["expire", "expiry"], &["expire", "expiry", "until"]),
    role(DATE, &["sent", "received", "issued"], &["date", "sent", "received", "issued"]),
    money(&["total", "amount", "owe", "pay", "sum"], &["total", "amount", "owe", "pay", "due"]),
    money(&["price", "cost", "much", "charge"], &["price", "cost", "total", "amount", "charge"]),
    money(&["tax", "vat"], &["tax", "vat", "gst"]),
    money(&["subtotal"], &[]),
    role(None, &["subject", "title", "topic"], &["subject", "title"]),
    role(None, &["phone", "telephone"], &["phone", "telephone", "tel", "mobile"]),
    role(None, &["location", "venue", "where"], &["location", "venue", "place", "where"]),
];

/// Words that name the form of an answer or of its source, and so tell no candidate from another.
#[rustfmt::skip]
pub(crate) const GENERAL: &[&str] = &[
    "address", "all", "body", "content", "date", "day", "document", "e", "each", "email", "entire", "entry",
    "every", "everything", "exact", "extract", "field", "find", "full", "get", "give", "header",
    "inbox", "item", "line", "link", "list", "mail", "many", "message", "number", "only", "output",
    "page", "result", "return", "say", "said", "show", "tell", "summarise", "summarize",
    "text", "url", "value", "whole",
];

/// An amount with one of these beside it is not the whole price.
pub(crate) const PRICE_PARTS: &[&str] =
    &["tax", "vat", "subtotal", "discount", "shipping", "fee", "tip", "refund", "deposit"];

/// A question with one of these asks whether some words occur.
pub(crate) const OCCURS: &[&str] = &["mention", "contain", "include", "appear"];

/// The last is what is left of "n't".
pub(crate) const NEGATIONS: &[&str] = &["no", "not", "never", "without", "non", "t"];

/// The reader knows no order among records, so it cannot honour these.
pub(crate) const RANKS: &[&str] = &[
    "first", "second", "third", "last", "latest", "newest", "oldest", "earliest", "recent",
    "largest", "smallest", "highest", "lowest", "cheapest",
];
