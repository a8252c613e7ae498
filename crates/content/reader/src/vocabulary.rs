//! The little English that the reader knows. Words of other languages match only themselves.

use permit_kernel::Kind;

/// Something that a question may ask for, and that a text may label in other words.
pub(crate) struct Role {
    /// The kind of value that it is.
    pub kind: Option<Kind>,
    pub asked: &'static [&'static str],
    pub labelled: &'static [&'static str],
}

const fn role(
    kind: Option<Kind>,
    asked: &'static [&'static str],
    labelled: &'static [&'static str],
) -> Role {
    Role { kind, asked, labelled }
}

const EMAIL: Option<Kind> = Some(Kind::Email);
const DATE: Option<Kind> = Some(Kind::Date);
const MONEY: Option<Kind> = Some(Kind::Number);

/// A value must be labelled with its role: a tax is not the total for being the only number.
pub(crate) const ROLES: &[Role] = &[
    role(EMAIL, &["sender", "author", "wrote"], &["from", "sender", "author"]),
    role(EMAIL, &["recipient", "receiver", "addressee"], &["to", "recipient"]),
    role(EMAIL, &["reply", "replyto"], &["reply", "replyto", "respond"]),
    role(EMAIL, &["cc"], &[]),
    role(EMAIL, &["bcc"], &[]),
    role(DATE, &["due", "deadline"], &["due", "deadline", "by", "before", "until"]),
    role(DATE, &["start", "begin"], &["start", "begin", "from", "dtstart"]),
    role(DATE, &["end", "finish"], &["end", "finish", "until", "to", "dtend"]),
    role(DATE, &["expire", "expiry"], &["expire", "expiry", "until"]),
    role(DATE, &["sent", "received", "issued"], &["date", "sent", "received", "issued"]),
    role(MONEY, &["total"], &["total", "amount", "sum", "owe", "pay", "due"]),
    role(MONEY, &["owe", "pay"], &["total", "amount", "owe", "pay", "payable", "due", "balance"]),
    role(MONEY, &["tax", "vat"], &["tax", "vat", "gst"]),
    role(MONEY, &["subtotal"], &[]),
    role(None, &["subject", "title", "topic"], &["subject", "title", "summary"]),
    role(None, &["name", "called"], &["name", "title", "summary"]),
    role(None, &["id", "uid"], &["id", "uid"]),
    role(None, &["phone", "telephone"], &["phone", "telephone", "tel", "mobile"]),
    role(None, &["location", "venue", "where"], &["location", "venue", "place", "where"]),
];

/// Words for the form of an answer. They tell no candidate from another.
pub(crate) const FORMS: &[Role] = &[
    role(EMAIL, &["address"], &["email", "mail", "contact"]),
    role(Some(Kind::Url), &["url", "link"], &["url", "link", "href", "uri", "website"]),
    role(DATE, &["when", "date", "day"], &["when", "date", "day", "start", "dtstart", "datetime"]),
    role(DATE, &["time"], &["when", "start", "dtstart", "datetime"]),
    role(MONEY, &["much", "amount", "price", "cost", "charge"], WHOLE_PRICE),
    role(None, &["number"], &["no", "nr", "num"]),
    role(None, &["body", "content", "text", "say", "said", "write"], &["body", "content", "text"]),
];

const WHOLE_PRICE: &[&str] = &["price", "cost", "total", "amount", "charge", "due"];

/// What a record is, and labels that show it to be one. A calendar's events do not say "event".
pub(crate) const RECORDS: &[(&[&str], &[&str])] = &[
    (MAILS, &["subject", "from", "sender", "body"]),
    (&["event", "appointment", "meeting"], &["start", "dtstart", "when", "time"]),
    (&["calendar"], &["ctag", "components", "displayname"]),
    (&["invoice", "bill", "receipt", "order", "payment"], &["subtotal", "total", "amount", "due"]),
    (&["file"], &["path", "size", "filename"]),
    (&["contact"], &["phone", "email"]),
];

pub(crate) const MAILS: &[&str] = &["mail", "email", "message"];

/// Words that say nothing of what is asked for, or of where it is.
#[rustfmt::skip]
pub(crate) const FILLERS: &[&str] = &[
    "actual", "all", "big", "concerning", "contact", "document", "e", "each", "entire", "entry", "every",
    "everything", "exact", "extract", "field", "find", "found", "full", "get", "give", "given", "go",
    "happen", "header", "held", "inbox", "information", "item", "know", "large", "line", "list",
    "located", "many", "need", "one", "only", "output", "page", "reach", "record", "regarding", "result",
    "return", "row", "scheduled", "send", "show", "shown", "stated", "tell", "titled", "use", "value", "want",
    "whole", "written",
];

/// Fillers that mean something before a noun, as in "return date" and "list price".
#[rustfmt::skip]
pub(crate) const ALSO_NOUNS: &[&str] = &[
    "big", "entry", "full", "item", "large", "line", "list", "page", "record", "return", "show",
];

/// In a label these do not make it another field, as "tax" does in "Total tax".
#[rustfmt::skip]
pub(crate) const NEUTRAL: &[&str] = &[
    "address", "data", "date", "datetime", "display", "email", "final", "grand", "html", "item",
    "items", "link", "name", "result", "results", "time", "url", "utc", "value", "web",
];

/// An amount with one of these beside it is not the whole price.
#[rustfmt::skip]
pub(crate) const PRICE_PARTS: &[&str] = &[
    "tax", "vat", "subtotal", "discount", "shipping", "delivery", "fee", "tip", "refund", "deposit",
];

/// An amount after one of these is what is to be paid.
pub(crate) const PAYING: &[&str] =
    &["send", "pay", "transfer", "wire", "owe", "charged", "costs", "due", "comes"];

/// What may stand between a value and the word for it, beside common words.
#[rustfmt::skip]
pub(crate) const LINKS: &[&str] = &[
    "amount", "amounts", "comes", "came", "date", "address", "link", "now", "number", "no", "nr",
    "new", "later", "than", "here", "go", "goes",
];

/// A date after one of these is not simply the day on which something happens.
#[rustfmt::skip]
pub(crate) const LIMITS: &[&str] = &[
    "by", "before", "until", "till", "since", "after", "due", "deadline", "expires", "ends",
    "booked", "sent", "received", "dated", "created", "unsubscribe",
];

/// A question with one of these asks whether some words occur.
pub(crate) const OCCURS: &[&str] = &["mention", "appear"];

/// The last is what is left of "n't".
pub(crate) const NEGATIONS: &[&str] =
    &["no", "not", "never", "without", "non", "none", "cannot", "t"];

/// A value after one of these no longer holds.
#[rustfmt::skip]
pub(crate) const OUTDATED: &[&str] = &[
    "old", "previous", "previously", "former", "formerly", "original", "originally", "cancelled",
    "canceled", "instead", "last",
];

/// Of several values in a sentence with one of these, only one holds.
#[rustfmt::skip]
pub(crate) const CHANGES: &[&str] = &[
    "moved", "changed", "rescheduled", "postponed", "instead", "increased", "raised", "reduced",
    "lowered", "rose", "fell", "was", "between", "either",
];

/// A sentence with one of these does not say that something is so.
#[rustfmt::skip]
pub(crate) const HEDGES: &[&str] = &[
    "if", "unless", "once", "when", "whether", "would", "should", "could", "may", "might", "must",
    "will", "be", "maybe",
];

/// A value in a sentence with one of these holds only in some case.
pub(crate) const SUPPOSING: &[&str] = &["if", "unless", "otherwise", "would", "could", "might"];

pub(crate) const PERIODS: &[&str] = &["hour", "day", "week", "fortnight", "month", "year"];

/// These ask for an order or a comparison, unless they are part of a label, as in "Last name".
#[rustfmt::skip]
pub(crate) const COMPARING: &[&str] = &[
    "first", "second", "third", "last", "latest", "newest", "oldest", "earliest", "recent", "next",
    "previous", "upcoming", "largest", "biggest", "smallest", "highest", "lowest", "cheapest",
    "longest", "shortest", "most", "least", "more", "less", "fewer", "than", "over", "under",
    "above", "below", "before", "after", "since", "between", "other", "except", "same", "maximum",
    "minimum", "max", "min",
];

/// These ask for arithmetic, unless they are part of a label.
pub(crate) const CALCULATING: &[&str] =
    &["sum", "average", "mean", "altogether", "combined", "together", "difference", "add"];

/// What these mean in a text depends on when it was written.
pub(crate) const RELATIVE_DAYS: &[&str] = &["today", "tonight", "tomorrow", "yesterday", "ago"];

/// These ask for new text.
#[rustfmt::skip]
pub(crate) const COMPOSING: &[&str] = &[
    "summarise", "summarize", "overview", "recap", "gist", "tldr", "explain", "translate",
    "rewrite", "why",
];

#[rustfmt::skip]
pub(crate) const WEEKDAYS: &[&str] =
    &["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
