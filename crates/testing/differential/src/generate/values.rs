//! Text and JSON. The vocabulary is small, so that values meet again, and full of near misses.

use super::rng::Rng;
use permit_kernel::limits::EXCERPT_CHARS;
use serde_json::{Value, json};

const COMMON: &[&str] =
    &["bob@example.com", "eve@example.net", "bob@example.com.au", "m-1", "7", "true", "see you"];
#[rustfmt::skip]
const RARE: &[&str] = &[
    "", " ", "Bob@example.com", "bob@example.com ", "ob@example.com", "see", "see  you", "(m-1)",
    "m-1,", "null", "[]", "[7]", "1.5", "note", "a/b", "é", "京都", "へ", "a\n\"b\"\\\u{1b}", "$5",
    "a..b", "Al's B&B, À", "¿", "A_z.:@+=9", "2027-01-31", "https://example.org/?q=1",
];
#[rustfmt::skip]
const DATES: &[&str] = &[
    "2027-01-31", "2027-12-01", "9999-12-31", "0001-01-01", "0000-01-01", "2027-13-01",
    "2027-00-10", "2027-01-32", "2027-01-00", "2027/01-31", "2027-01/31", "2027-+1-31",
    "2027-1-31", "2027-01-311", "20é-01-31",
];
const KEYS: &[&str] = &["to", "id", "body", "cc", "meta", "note", "a/b", "a~1b", "0", "é_1"];
const FIELDS: &[&str] =
    &[".0", ".0", ".0.id", ".1.id", ".0.to", ".id", ".to", ".é_1", ".00", ".pdf", ".", ".0."];

impl Rng {
    pub fn word(&mut self) -> String {
        match self.below(200) {
            0 => "é".repeat(EXCERPT_CHARS + self.below(2)),
            // On either side of the longest id that `round_trip` takes.
            1 => "x".repeat(256 + self.below(2)),
            2..8 => self.borderline_word(),
            8..150 => self.one_of(COMMON).to_owned(),
            _ => self.one_of(RARE).to_owned(),
        }
    }

    /// What a user might type.
    pub fn sentence(&mut self) -> String {
        self.several(1..=4, |rng| {
            let open = rng.one_of(&["", "", "", "", "(", "“<", "「", "-", "."]);
            let close = rng.one_of(&["", "", "", "", ",", ">”.", "」。", "-", "("]);
            let gap = rng.one_of(&[" ", " ", " ", " ", "\n", "\u{3000}", "京", "へ", ""]);
            format!("{open}{}{close}{gap}", rng.word())
        })
    }

    pub fn date(&mut self) -> Value {
        if self.percent(40) { "2027-06-15" } else { self.one_of(DATES) }.into()
    }

    pub fn number(&mut self) -> Value {
        self.one_of(&[
            json!(7),
            json!(7),
            json!(0.0),
            json!(-0.0),
            json!(-12),
            json!(1.5),
            json!(123_456),
        ])
    }

    pub fn key(&mut self) -> String {
        self.one_of(KEYS).to_owned()
    }

    /// JSON whose strings come from `string`.
    pub fn json(&mut self, depth: usize, string: &impl Fn(&mut Self) -> Value) -> Value {
        match self.below(if depth == 0 { 16 } else { 22 }) {
            0..12 => string(self),
            12 | 13 => self.number(),
            14 => self.percent(70).into(),
            15 => self.one_of(&[Value::Null, json!([]), json!({})]),
            16..19 => self.several(1..=3, |rng| rng.json(depth - 1, string)),
            _ => self.several(1..=2, |rng| (rng.key(), rng.json(depth - 1, string))),
        }
    }

    /// What a tool or the reader might give. Its strings may look like references.
    pub fn untrusted(&mut self, depth: usize) -> Value {
        self.json(depth, &|rng| match rng.below(25) {
            0 => rng.one_of(&["$h1", "$$h1", "$item"]).into(),
            1 => rng.date(),
            _ => rng.word().into(),
        })
    }

    pub fn list(&mut self) -> Value {
        match self.below(10) {
            0 => json!([]),
            4 => vec![self.word(); 2].into(),
            1..4 => self.several(1..=3, |rng| match rng.below(6) {
                0 => json!({"id": rng.word()}),
                1 => json!({"to": rng.untrusted(0)}),
                _ => json!({"to": rng.word(), "id": rng.untrusted(1)}),
            }),
            5..8 => self.several(1..=3, Self::word),
            _ => self.several(1..=3, |rng| rng.untrusted(2)),
        }
    }

    /// A string that refers to `handles`, or to `$item`, or only seems to.
    pub fn template(&mut self, handles: u64, in_map: bool) -> String {
        let reference = |rng: &mut Self| match rng.below(if in_map { 60 } else { 20 }) {
            0 => rng.one_of(&["$", "$$", "$h", "$item", "$$item", "$items", "$itemé"]).to_owned(),
            1 => rng.one_of(&["$$h1", "$$$h1", "$$$$h1", "$h01", "$h99999999999999999999"]).into(),
            2..5 => format!("$h{}{}", rng.id(handles), rng.one_of(FIELDS)),
            5..20 => format!("$h{}", rng.id(handles)),
            20..48 => "$item".to_owned(),
            48..54 => rng.one_of(&["$item.to", "$item.id"]).to_owned(),
            _ => rng
                .one_of(&["$item.", "$item.0", "$item.00", "$item.id.0", "$item.é_1", "$item_"])
                .into(),
        };
        if self.percent(70) {
            return reference(self);
        }
        self.several(2..=3, |rng| if rng.percent(60) { reference(rng) } else { rng.word() + " " })
    }
}
