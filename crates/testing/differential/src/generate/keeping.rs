//! Calls whose acceptance keeps values, and calls that bring those values again.

use super::Generator;
use super::rng::Rng;
use crate::world::{Memory, digest};
use permit_kernel::limits::{WORD_BYTES, WORD_UNSPACED_CHARS};
use permit_kernel::{
    Answer, Arguments, Channel, Decider, Event, Facts, Handle, Operation, Repeated, ToolRules,
    Verdict,
};
use serde_json::{Value, json};

/// Strings on either side of each rule about one word, and about numbers. Those with an exponent
/// have a sign, so that they are no JSON: the driver's reader would keep their spelling.
#[rustfmt::skip]
const BORDERLINE: &[&str] = &[
    "a\u{a0}b", "a\tb", "a\u{7f}", "a\u{200b}b", "a\u{ad}b", "a\u{2800}b", "1,000.50", "1'000",
    "-5", "(5)", "5%", "€5", "EUR1042", "EURO1042", "EUROS1042", "5weeks", "5weeks.", "1/2", "ab5cde", "5kr", "5days", "a5bc", "ab5cd", "INV-1042",
    "a_5", "a/5", "a#5", "#5", "5@a", "+1e5", "+1.5E-3", "+1e", "+1e5e5", "1-2", "1/2", "٤٢",
    "0x1F", "-0X1f", "0x", "0x1g", "0x1234567890abcdef1234567890abcdef",
    "0x1234567890abcdef1234567890abcdef0",
];
/// How settings name arguments. The last three are only like the name of one.
pub(super) const NAMES: &[&str] =
    &["to", "body", "body", "id", "id", "cc", "cc.to", "meta", "meta.id", "t", "to.", "meta.i"];

impl Rng {
    pub(super) fn borderline_word(&mut self) -> String {
        let over = self.below(2);
        match self.below(12) {
            0 => "x".repeat(WORD_BYTES + over),
            1 => "é".repeat(WORD_BYTES / 2 + over),
            2 => format!("a{}へ", "京".repeat(WORD_UNSPACED_CHARS - 1 + over)),
            _ => self.one_of(BORDERLINE).to_owned(),
        }
    }

    pub(super) fn tool_rules(&mut self) -> ToolRules {
        let names = |rng: &mut Self| rng.several(0..=4, |rng| rng.one_of(NAMES).to_owned());
        ToolRules { keep: names(self), content: self.maybe(50, names), ..self.constraints() }
    }

    fn keepable(&mut self) -> Value {
        match self.below(12) {
            0..4 => self.borderline_word().into(),
            4..7 => self.word().into(),
            7 => self.percent(50).into(),
            8 | 9 => self.number(),
            _ => self.untrusted(0),
        }
    }

    /// Arguments of `mail__send` with a `value` at several depths, mostly under declared keys.
    fn spread(&mut self, value: impl Fn(&mut Self) -> Value) -> Arguments {
        let mut arguments: Arguments = self.several(1..=3, |rng| {
            let first = value(rng);
            let second = value(rng);
            let (key, member) = match rng.below(8) {
                0 => ("body", first),
                1 => ("id", first),
                2 => ("id", json!([first, [second]])),
                3 => ("cc", json!([first, second])),
                4 => ("cc", json!([{"to": first}, {"to": second}])),
                5 => ("meta", json!({"id": first})),
                6 => ("meta", json!({"note": {"to": first}})),
                _ => ("note", first),
            };
            (key.to_owned(), member)
        });
        let to = Some(value(self)).filter(Value::is_string);
        arguments.insert("to".into(), to.unwrap_or_else(|| self.word().into()));
        arguments
    }
}

impl Generator {
    /// Often with one value at several arguments.
    pub(super) fn call_to_keep(&mut self, _: &Memory) -> Option<Event> {
        let usual = self.rng.keepable();
        let arguments =
            self.rng.spread(|rng| if rng.percent(40) { usual.clone() } else { rng.keepable() });
        Some(Event::Agent(Operation::Call { tool: "mail__send".into(), arguments }))
    }

    /// Over the latest handle, with literals beside `$item`.
    pub(super) fn map_to_keep(&mut self, memory: &Memory) -> Option<Event> {
        let arguments = self.rng.spread(|rng| match rng.percent(50) {
            true => "$item".into(),
            false => rng.word().into(),
        });
        let each = Repeated::Call { tool: "mail__send".into(), arguments };
        Some(Event::Agent(Operation::Map { list: Handle(memory.state().counters.handles), each }))
    }

    /// Of the latest handle, for a tool, so that each of its leaves is a value.
    pub(super) fn confirm_for_tool(&mut self, memory: &Memory) -> Option<Event> {
        let handle = Handle(memory.state().counters.handles);
        Some(Event::Agent(Operation::Confirm { handle, tool: Some(self.rng.tool()) }))
    }

    /// Accepts the story's pane, or all but about one of its values.
    pub(super) fn accept_most(&mut self, memory: &Memory) -> Option<Event> {
        let pane = &memory.status(self.pane?)?.pane;
        let rng = &mut self.rng;
        let gated = pane.gated().count();
        let answer = match pane.takes_each() && rng.percent(40) {
            true => Answer::Each(rng.several(gated..=gated, |rng| match rng.below(2 * gated) {
                0 => Verdict::Reject,
                1 => Verdict::Once,
                _ => Verdict::Accept,
            })),
            false => Answer::All(Verdict::Accept),
        };
        let decider = Decider::Person(Channel::Terminal);
        Some(Event::Decide { pane: pane.id, digest: digest(pane.id), answer, decider })
    }

    /// A kept value, at its own argument or at others, and usually to its own tool.
    pub(super) fn call_on_kept(&mut self, memory: &Memory) -> Option<Event> {
        let rng = &mut self.rng;
        let kept: Vec<_> =
            memory.readables.iter().filter(|block| block.label.argument().is_some()).collect();
        let block = rng.recent(&kept)?;
        let own = block.label.tool().filter(|_| rng.percent(85));
        let tool = own.map_or_else(|| rng.tool(), str::to_owned);
        let value = block.datum.to_json();
        let mut arguments = match rng.percent(50) {
            true => rng.spread(|_| value.clone()),
            false => Arguments::new(),
        };
        let (first, inner) = block.label.argument()?.0.split_first()?;
        let nested = inner.iter().rfold(value, |within, key| json!({key: within}));
        let in_array = first == "cc" || rng.percent(15);
        arguments.insert(first.clone(), if in_array { json!([nested]) } else { nested });
        arguments.entry("to").or_insert_with(|| rng.word().into());
        Some(Event::Agent(Operation::Call { tool, arguments }))
    }
}
