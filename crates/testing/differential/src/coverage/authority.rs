//! What a comparison must reach of conversations, and of what `accept` keeps.

use super::Seen;
use super::outcomes::{Test, when};
use crate::world::Hints;
use permit_kernel::limits::{WORD_BYTES, WORD_UNSPACED_CHARS};
use permit_kernel::words::{is_one_word, is_typed_value, reads_as_number};
use permit_kernel::{
    Answer, Basis, Change, Closing, Decision, Entry, Event, Facts, JsonType, Label, Message, Next,
    Operation, Pane, PaneValue, Readable, Scope, Standing, Subject, Tool, ToolRules, Verdict,
};
use std::cmp::Ordering;

#[rustfmt::skip]
pub(super) const AUTHORITY: &[(&str, Test)] = &[
    ("words: heard", when!(entry: Entry::Readable { basis: Basis::Conversation, .. })),
    ("words: pass in their conversation", |seen| seen.passes_by(|block| block.basis == Basis::Conversation)),
    ("words: pass a moment before the limit", |seen| seen.passes_by(|block| seen.youngest(block).is_some_and(|age| age.checked_add(1) == Some(seen.typed_for())))),
    ("words: pass as declared", |seen| seen.passes_by(|block| block.basis == Basis::Configuration)),
    ("words: gated at the limit", |seen| seen.gates_despite(|block| is_heard(block) && seen.age(block) == Some(Ordering::Equal))),
    ("words: gated past the limit", |seen| seen.gates_despite(|block| is_heard(block) && seen.age(block) == Some(Ordering::Greater))),
    ("words: gated in another conversation", |seen| seen.gates_despite(|block| is_heard(block) && seen.age(block).is_none())),
    ("words: gated though listed, as remembered", |seen| seen.gates_listed(|block| block.basis == Basis::Keyboard && !block.withdrawn)),
    ("words: gated though listed, as confirmed", |seen| seen.gates_listed(|block| block.label != Label::Typed && !block.withdrawn)),
    ("words: gated though listed, as forgotten", |seen| seen.gates_listed(|block| block.basis == Basis::Conversation && block.withdrawn)),
    ("words: gated once no longer declared", |seen| seen.gates_despite(|block| !block.withdrawn && seen.memory.policy().declared.values().any(|id| *id == block.id))),
    ("words: a conversation lists no block", |seen| seen.pane.is_some() && seen.memory.conversation.iter().any(|it| seen.memory.readable(it.id).is_none())),
    ("words: said to be written earlier", when!(value: PaneValue { written: Some(_), .. })),
    ("words: too old when the call would run", |seen| seen.is_stale_by(|block| is_heard(block) && seen.age(block).is_some_and(Ordering::is_ge))),
    ("words: of another conversation when the call would run", |seen| seen.is_stale_by(|block| is_heard(block) && seen.age(block).is_none())),
    ("quote: the last message", when!(pane: Pane { instruction: Some(_), .. })),
    ("quote: not the last that was typed", |seen| seen.pane.and_then(|it| it.instruction.as_ref()).is_some_and(|it| Some(it.id) != seen.memory.state().instruction)),
    ("quote: none with no conversation", when!(operation: _, pane: Pane { instruction: None, .. }, memory: it if it.conversation.is_empty() && it.state().instruction.is_some())),
    ("quote: none of a block that is no message", when!(operation: _, pane: Pane { instruction: None, .. }, memory: it if !it.conversation.is_empty())),
    ("keep: a boolean", |seen| seen.offers(true, |it| it.datum.json_type == JsonType::Boolean)),
    ("keep: one word", |seen| seen.offers(true, |it| it.datum.json_type == JsonType::String)),
    ("keep: the longest word", |seen| seen.offers(true, |it| it.datum.text.len() == WORD_BYTES)),
    ("keep: the longest word without spaces", |seen| seen.offers(true, |it| unspaced(it) == WORD_UNSPACED_CHARS)),
    ("keep: from a handle", |seen| seen.offers(true, |it| !it.from.is_empty())),
    ("keep: at a nested argument", |seen| seen.offers(true, |it| it.argument().is_some_and(|it| it.0.len() > 1))),
    ("keep: in an array", |seen| seen.offers(true, |it| it.at.ends_with("/1"))),
    ("keep: a literal of every row", |seen| seen.offers(true, |it| it.call > 0 && it.from.is_empty())),
    ("keep: an item of every row", |seen| seen.offers(true, |it| it.call > 0 && !it.from.is_empty())),
    ("keep: not what differs between rows", |seen| seen.offers(false, |it| it.call > 0 && is_word(it))),
    ("keep: not free text", |seen| seen.offers(false, |it| it.datum.text == "see you")),
    ("keep: not a word a byte too long", |seen| seen.offers(false, |it| it.datum.text.len() == WORD_BYTES + 1)),
    ("keep: not a word a character too long", |seen| seen.offers(false, |it| unspaced(it) == WORD_UNSPACED_CHARS + 1)),
    ("keep: not a word with something invisible", |seen| seen.offers(false, |it| it.datum.text == "a\u{200b}b")),
    ("keep: not a number", |seen| seen.offers(false, |it| it.datum.json_type == JsonType::Number)),
    ("keep: not a number as a string", |seen| seen.offers(false, |it| it.datum.json_type == JsonType::String && reads_as_number(&it.datum.text))),
    ("keep: not under an undeclared key", when!(pane: Pane { subject: Subject::Call { .. }, .. }, value: it if it.standing.is_gated() && !it.is_key && it.argument().is_none() && is_word(it))),
    ("keep: a number, by the setting", when!(value: it if is_kept(it) && it.datum.json_type == JsonType::Number)),
    ("keep: free text at a nested argument, by the setting", when!(value: it if is_kept(it) && !is_one_word(&it.datum.text) && it.argument().is_some_and(|it| it.0.len() > 1))),
    ("keep: a copy for an argument", when!(entry: Entry::Readable { label: Label::Confirmed(Scope::Argument { .. }), .. })),
    ("keep: one value for two arguments", |seen| seen.copies_one_value_twice()),
    ("keep: beside a value accepted once", when!(decided: Pane { subject: Subject::Call { .. }, .. }, decision: Decision { answer: Answer::Each(each), keeps, .. } if each.contains(&Verdict::Once) && !keeps.is_empty())),
    ("keep: nothing of a call accepted in part", when!(decided: pane if matches!(pane.subject, Subject::Call { .. }) && pane.kept().count() == pane.gated().count(), decision: it if is_partial(it))),
    ("keep: nothing of a confirm accepted in part", when!(decided: Pane { subject: Subject::Release { .. }, .. }, decision: it if is_partial(it))),
    ("kept: passes at its argument", |seen| seen.passes_by(|block| block.label.argument().is_some())),
    ("kept: gated at another argument", |seen| seen.gates_despite(|block| seen.is_kept_for(block, true))),
    ("kept: gated at another tool", |seen| seen.gates_despite(|block| seen.is_kept_for(block, false))),
    ("content: by its usual name", |seen| seen.has_content(false)),
    ("content: by the setting", |seen| seen.has_content(true)),
    ("content: not the usual name, by the setting", when!(value: it if it.at == "/body" && it.target.as_ref().is_some_and(|it| it.argument.is_some() && !it.is_content))),
    ("recall: a kept value after a fact", when!(operation: Operation::Recall { .. }, next: Next::Reply(reply) if matches!(reply.blocks(), [first, .., last] if first.argument.is_none() && last.argument.is_some()))),
    ("recall: a kept value after the community", when!(next: Next::Reply(reply) if matches!(reply.blocks(), [.., shared, last] if shared.label == "community" && last.argument.is_some()))),
    ("recall: from an index that mixes the kinds", when!(event: Event::Agent(Operation::Recall { .. }), memory: it if it.hints == Hints::AnyLabel, next: Next::Reply(reply) if reply.blocks().iter().any(|it| it.argument.is_some()))),
];

fn is_heard(block: &Readable) -> bool {
    block.basis == Basis::Conversation && !block.withdrawn
}

fn is_kept(value: &PaneValue) -> bool {
    value.target.as_ref().is_some_and(|target| target.is_kept)
}

fn is_word(value: &PaneValue) -> bool {
    value.datum.json_type == JsonType::String
        && value.datum.text.ends_with("@example.com")
        && is_one_word(&value.datum.text)
}

fn unspaced(value: &PaneValue) -> usize {
    value.datum.text.matches(['京', 'へ']).count()
}

fn is_partial(decision: &Decision) -> bool {
    matches!(&decision.answer, Answer::Each(each) if each.contains(&Verdict::Accept))
        && !decision.answer.accepts_all()
}

impl Seen<'_> {
    fn values(&self) -> impl Iterator<Item = &PaneValue> {
        self.pane.iter().flat_map(|pane| &pane.values)
    }

    /// The tool whose call is on the pane.
    pub(super) fn tool(&self) -> Option<Tool<'_>> {
        let Subject::Call { tool, .. } = &self.pane?.subject else { return None };
        self.memory.policy().tool(tool)
    }

    fn tool_rules(&self) -> Option<&ToolRules> {
        let tool = self.tool()?;
        self.memory.policy().settings.servers.get(tool.server)?.tools.get(&tool.definition.name)
    }

    fn typed_for(&self) -> u64 {
        self.memory.policy().settings.typed_for_ms
    }

    fn youngest(&self, block: &Readable) -> Option<u64> {
        let listed = self.memory.conversation.iter().filter(|message| message.id == block.id);
        listed.map(|Message { age_ms, .. }| *age_ms).min()
    }

    /// How its age compares with the limit, if the conversation lists it.
    fn age(&self, block: &Readable) -> Option<Ordering> {
        Some(self.youngest(block)?.cmp(&self.typed_for()))
    }

    fn vouches(&self, value: &PaneValue, test: impl Fn(&Readable) -> bool) -> bool {
        matches!(value.standing, Standing::Typed(id) | Standing::Confirmed(id)
            if self.memory.readable(id).is_some_and(|block| test(&block)))
    }

    fn passes_by(&self, test: impl Fn(&Readable) -> bool) -> bool {
        self.tool().is_some() && self.values().any(|value| self.vouches(value, &test))
    }

    /// Whether a literal is gated although such a block holds it.
    fn gates_despite(&self, test: impl Fn(&Readable) -> bool) -> bool {
        self.values().filter(|value| value.standing == Standing::Unknown).any(|value| {
            let text = &value.datum.text;
            let holds = |typed: &str| typed.contains(text) && is_typed_value(typed, text);
            self.memory.readables.iter().any(|block| test(block) && holds(&block.datum.text))
        })
    }

    fn gates_listed(&self, test: fn(&Readable) -> bool) -> bool {
        self.gates_despite(|block| test(block) && self.age(block) == Some(Ordering::Less))
    }

    /// Whether an accepted call does not run, and such a block let one of its values pass.
    fn is_stale_by(&self, test: impl Fn(&Readable) -> bool) -> bool {
        let first = self.step.changes.first().map(|change| &change.entry);
        let Some(Entry::Closed { pane, closing: Closing::Stale }) = first else { return false };
        let mut shown = self.memory.status(*pane).into_iter().flat_map(|it| &it.pane.values);
        shown.any(|value| self.vouches(value, &test))
    }

    /// Whether the pane `keeps` such a gated value of an argument, with no `keep` setting.
    fn offers(&self, keeps: bool, test: fn(&PaneValue) -> bool) -> bool {
        let fits = |it: &PaneValue| it.standing.is_gated() && it.argument().is_some() && test(it);
        self.values().any(|value| is_kept(value) == keeps && fits(value))
            && self.tool_rules().is_none_or(|rules| rules.keep.is_empty())
    }

    fn has_content(&self, by_setting: bool) -> bool {
        self.values().any(|value| value.target.as_ref().is_some_and(|target| target.is_content))
            && self.tool_rules().is_some_and(|rules| rules.content.is_some()) == by_setting
    }

    fn is_kept_for(&self, block: &Readable, this_tool: bool) -> bool {
        block.label.argument().is_some()
            && self.memory.state().is_live(block)
            && self.tool().is_some_and(|tool| (block.label.tool() == Some(tool.name)) == this_tool)
    }

    fn copies_one_value_twice(&self) -> bool {
        let is_copy = |it: &&Change| matches!(it.entry, Entry::Readable { .. });
        let mut copies = self.step.changes.iter().filter(is_copy).map(|change| &change.content);
        copies.next().is_some_and(|first| copies.any(|other| other == first))
    }
}
