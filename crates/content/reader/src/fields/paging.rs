//! What the objects around an array say of whether it is all of a listing.

use serde_json::{Map, Value};

/// A listing's wrapper has no more members than this.
const WRAPPER_MEMBERS: usize = 32;

/// The signs that an array is one page of several.
#[derive(Clone, Copy, Default)]
pub(super) struct Paging {
    has_other_pages: bool,
    /// Whether a flag says that no page follows.
    is_last: bool,
    has_cursor: bool,
    total: Option<u64>,
    page_size: Option<u64>,
}

impl Paging {
    /// From an object and those in it, such as `meta` and `pageInfo`, but not from arrays' elements.
    pub fn of(members: &Map<String, Value>) -> Self {
        let mut paging = Self::default();
        paging.read(members);
        paging
    }

    /// Whether there are, or may be, more records than `length`.
    pub fn exceeds(self, length: usize) -> bool {
        let length = Some(length as u64);
        let may_go_on = self.has_cursor || self.page_size == length;
        self.has_other_pages
            || self.total > length
            || (may_go_on && !self.is_last && self.total != length)
    }

    fn read(&mut self, members: &Map<String, Value>) {
        for (key, value) in members {
            let name: String = key.chars().filter(char::is_ascii_alphabetic).collect();
            let name = name.to_ascii_lowercase();
            let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
            let is = |names: &[&str]| names.contains(&name.as_str());
            let is_link = has(&["next", "prev"]) && !has(&["preview"]);
            let number = value.as_u64().or_else(|| value.as_str()?.parse().ok());
            match (value, number) {
                (Value::Object(inner), _) => {
                    self.has_other_pages |= is_link && !inner.is_empty();
                    self.read(inner);
                }
                (Value::Bool(is_set), _)
                    if is_link || has(&["more", "truncat", "incomplete", "partial"]) =>
                {
                    self.has_other_pages |= is_set;
                    self.is_last |= !is_set && has(&["next", "more"]);
                }
                (Value::Bool(is_set), _)
                    if is(&["islast", "last", "lastpage", "islastpage", "done"]) =>
                {
                    self.has_other_pages |= !is_set;
                    self.is_last |= is_set;
                }
                (_, Some(pages))
                    if name.ends_with("pages")
                        || has(&["pagecount"])
                        || is(&["page", "currentpage", "lastpage"]) =>
                {
                    self.has_other_pages |= pages > 1;
                }
                (_, Some(at)) if is_link || is(&["offset", "skip", "startat"]) => {
                    self.has_other_pages |= at > 0;
                }
                (_, Some(_))
                    if is_total(key) || is(&["count", "odatacount", "numfound", "nbhits"]) =>
                {
                    self.total = self.total.max(number);
                }
                (_, Some(_)) if is(&["limit", "pagesize", "perpage", "maxresults"]) => {
                    self.page_size = number;
                }
                (Value::String(token), _) if !token.is_empty() => {
                    self.has_other_pages |= is_link;
                    self.has_cursor |=
                        has(&["cursor", "continuation", "pagetoken"]) || is(&["after"]);
                }
                (Value::Null | Value::String(_), _) => self.is_last |= has(&["next"]),
                _ => {}
            }
        }
    }
}

pub(super) fn is_total(key: &str) -> bool {
    key.to_ascii_lowercase().starts_with("total") || key == "resultSizeEstimate"
}

/// Whether the object wraps an array, and says how it is paged or how long it is.
pub(super) fn is_listing(members: &Map<String, Value>) -> bool {
    let is_paging = |key: &String| {
        let key = key.to_ascii_lowercase();
        ["page", "limit", "offset", "cursor", "more", "next", "total_count", "totalcount"]
            .iter()
            .any(|word| key.contains(word))
    };
    let lengths = || members.values().filter_map(Value::as_array).map(|all| all.len() as u64);
    let is_length = |(key, value): (&String, &Value)| {
        is_total(key) && lengths().any(|length| value.as_u64() == Some(length))
    };
    members.len() <= WRAPPER_MEMBERS
        && lengths().next().is_some()
        && (members.keys().any(is_paging) || members.iter().any(is_length))
}
