//! Panes. A pane is frozen when it opens: what it holds is what flows.

use crate::{
    Answer, Arguments, BlockRef, Closing, Datum, Day, Decision, Definitions, Label, Listing,
    Operation, PaneId, ReadableId, Scope, Source, Target, UntrustedId, Verdict, Written,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A question to the deciders, with all that it shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pane {
    pub id: PaneId,
    pub day: Day,
    pub request: Request,
    pub subject: Subject,
    /// Every value of the subject, gated or not, in order.
    pub values: Vec<PaneValue>,
    /// The blocks that the values come from, and their ancestors, nearest first.
    pub sources: Vec<Source>,
    pub instruction: Option<Instruction>,
    /// Whether the person may answer it with a grant.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub takes_grant: bool,
}

/// Who asked, and for what. An equal request joins the pane.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// The operation as the agent wrote it.
    Agent(Operation),
    /// The owner wants to confirm these blocks.
    Review(Vec<UntrustedId>),
    /// This server changed its definitions.
    Server(String),
    /// The owner wants to share this block.
    Publish(ReadableId),
}

/// What accepting a pane would do.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// Run `tool` on each of `calls`, in order. A `batch` takes one answer, which may leave rows out.
    Call { tool: String, calls: Vec<Arguments>, batch: bool },
    /// Let the agent read `datum`, and use its values within `scope`.
    Release { scope: Scope, datum: Datum },
    /// Let the agent recall each value, in the place of the blocks that it replaces.
    Keep { replaces: Vec<Replaced> },
    /// Let the agent see a server's changed definitions.
    Definitions { server: String, pinned: Definitions, offered: Definitions },
    /// Send the pane's one value to the community. `warnings` say what it seems to hold.
    Publish { warnings: Vec<String> },
    /// Nothing can be done, so the pane can only be dismissed.
    Blocked { tool: Option<String>, obstacle: Obstacle },
}

/// A readable block that is withdrawn if a value is accepted, unless it holds accepted bytes itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replaced {
    /// That value's place in the pane's `values`.
    pub value: usize,
    pub id: ReadableId,
    pub label: Label,
    pub day: Day,
    pub datum: Datum,
}

/// Why a call cannot be made at all.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// The handle or `$item` part, as written, that holds nothing.
    Empty(String),
    NotAList,
    EmptyList,
    ListTooLong,
    TooLarge,
    /// Why the resolved arguments break the tool's schema. It may quote untrusted text.
    Misfit(String),
    /// The `match` setting, by its argument, that a value fails.
    Unmatched(String),
    /// What is wrong with the row of a batch at this place.
    InRow(usize, Box<Obstacle>),
}

impl Obstacle {
    /// In our own words. The reason of a misfit is not among them.
    pub fn describe(&self) -> String {
        use crate::limits::{BLOCK_BYTES, CALL_VALUES, LIST_LENGTH};
        match self {
            Self::Empty(reference) => format!("{reference} holds nothing"),
            Self::NotAList => "the handle does not hold a list".into(),
            Self::EmptyList => "the list is empty".into(),
            Self::ListTooLong => format!("the list has more than {LIST_LENGTH} elements"),
            Self::TooLarge => {
                format!("it comes to more than {BLOCK_BYTES} bytes or {CALL_VALUES} values")
            }
            Self::Misfit(_) => "a value does not fit the tool's schema".into(),
            Self::Unmatched(argument) => {
                format!("a value of `{argument}` is not as its `match` setting requires")
            }
            Self::InRow(row, cause) => format!("in row {}, {}", row + 1, cause.describe()),
        }
    }

    /// Why the arguments break the schema, if they do. It may quote untrusted text.
    pub fn quote(&self) -> Option<&str> {
        match self {
            Self::Misfit(reason) => Some(reason),
            Self::InRow(_, cause) => cause.quote(),
            _ => None,
        }
    }

    /// Names the row, unless every row has this obstacle or all have it together.
    pub(crate) fn in_row(self, row: usize) -> Self {
        match &self {
            Self::Empty(reference) if !reference.starts_with("$item") => self,
            Self::Empty(_) | Self::Misfit(_) | Self::Unmatched(_) => Self::InRow(row, self.into()),
            _ => self,
        }
    }

    /// For a call that is no batch.
    pub(crate) fn without_row(self) -> Self {
        if let Self::InRow(_, cause) = self { *cause } else { self }
    }

    /// Whether there was nothing to use, and not something that is unfit.
    pub(crate) fn is_emptiness(&self) -> bool {
        match self {
            Self::InRow(_, cause) => cause.is_emptiness(),
            other => matches!(other, Self::Empty(_) | Self::EmptyList),
        }
    }
}

/// One value on a pane, and where it came from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PaneValue {
    /// Its index among the pane's calls, or among the blocks under review.
    pub call: usize,
    /// Its JSON Pointer within that call's arguments.
    pub at: String,
    /// Whether it is the key at that place, which the schema does not declare.
    pub is_key: bool,
    pub datum: Datum,
    pub standing: Standing,
    /// The blocks that it was resolved from; empty for a literal.
    pub from: Vec<UntrustedId>,
    /// Whether these bytes have a live confirmed copy in the pane's scope, or for their argument.
    pub confirmed_before: bool,
    /// For a gated value whose bytes are published.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listing: Option<Listing>,
    /// For a value of a call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// For a gated literal that the user wrote, but not lately in this conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written: Option<Written>,
}

impl PaneValue {
    /// The whole of a block, as the first of its pane, and of no call.
    pub fn new(datum: Datum, standing: Standing, from: Vec<UntrustedId>) -> Self {
        Self {
            call: 0,
            at: String::new(),
            is_key: false,
            datum,
            standing,
            from,
            confirmed_before: false,
            listing: None,
            target: None,
            written: None,
        }
    }
}

/// Why a value needs a decision, or why it does not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    FromHandle,
    /// A literal that nothing authorises at this argument.
    Unknown,
    /// A typed literal on its first way to this tool, under `first_use`.
    FirstUse(ReadableId),
    Typed(ReadableId),
    Confirmed(ReadableId),
    Community,
    DataLiteral,
    /// The owner's `fixed` setting put it there.
    Fixed,
}

impl Standing {
    pub fn is_gated(self) -> bool {
        matches!(self, Self::FromHandle | Self::Unknown | Self::FirstUse(_))
    }
}

/// What the user last typed in the pane's own conversation, abridged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    pub id: ReadableId,
    pub day: Day,
    pub text: String,
}

impl Pane {
    /// The values that need a decision, with their places in `values`.
    pub fn gated(&self) -> impl Iterator<Item = (usize, &PaneValue)> {
        self.values.iter().enumerate().filter(|(_, value)| value.standing.is_gated())
    }

    /// What its values are asked for: reading, or a tool. [`Pane::kept_scope`] says what is kept.
    pub fn scope(&self) -> Option<Scope> {
        match &self.subject {
            Subject::Call { tool, .. } => Some(Scope::Tool(tool.clone())),
            Subject::Release { scope, .. } => Some(scope.clone()),
            Subject::Keep { .. } => Some(Scope::Read),
            Subject::Definitions { .. } | Subject::Publish { .. } | Subject::Blocked { .. } => None,
        }
    }

    /// How many calls it asks for.
    pub fn rows(&self) -> usize {
        if let Subject::Call { calls, .. } = &self.subject { calls.len() } else { 0 }
    }

    pub fn replaces(&self) -> &[Replaced] {
        if let Subject::Keep { replaces } = &self.subject { replaces } else { &[] }
    }

    pub fn replaced_by(&self, place: usize) -> impl Iterator<Item = &Replaced> {
        self.replaces().iter().filter(move |old| old.value == place)
    }

    /// The blocks that this answer replaces.
    pub fn outdated_by(&self, answer: &Answer) -> BTreeSet<ReadableId> {
        let is_accepted = |place| answer.verdict(place) == Some(Verdict::Accept);
        let is_kept = |datum: &Datum| {
            let mut values = self.values.iter().enumerate();
            values.any(|(place, value)| is_accepted(place) && value.datum == *datum)
        };
        let old =
            self.replaces().iter().filter(|old| is_accepted(old.value) && !is_kept(&old.datum));
        old.map(|old| old.id).collect()
    }

    pub fn source(&self, id: UntrustedId) -> Option<&Source> {
        self.sources.iter().find(|source| source.id == id)
    }

    /// Whether its gated values may be answered one by one.
    pub fn takes_each(&self) -> bool {
        !matches!(self.subject, Subject::Call { batch: true, .. }) && self.gated().next().is_some()
    }

    /// Every block whose bytes it holds.
    pub(crate) fn parents(&self) -> Vec<BlockRef> {
        let instruction = self.instruction.iter().map(|typed| BlockRef::Readable(typed.id));
        let mut parents = parents_of(&self.values);
        parents.extend(instruction);
        let written = self.values.iter().filter_map(|value| Some(value.written.as_ref()?.id));
        parents.extend(BTreeSet::from_iter(written).into_iter().map(BlockRef::Readable));
        parents.extend(self.replaces().iter().map(|old| BlockRef::Readable(old.id)));
        parents
    }
}

/// The blocks that these values were resolved from, or that let them pass.
pub(crate) fn parents_of(values: &[PaneValue]) -> Vec<BlockRef> {
    let mut parents = BTreeSet::new();
    for value in values {
        parents.extend(value.from.iter().copied().map(BlockRef::Untrusted));
        if let Standing::FirstUse(id) | Standing::Typed(id) | Standing::Confirmed(id) =
            value.standing
        {
            parents.insert(BlockRef::Readable(id));
        }
    }
    parents.into_iter().collect()
}

/// The store's commitment to a pane's bytes. A decision must name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Digest(pub [u8; 32]);

/// A pane and what has become of it.
#[derive(Debug, Clone, PartialEq)]
pub struct PaneStatus {
    pub pane: Pane,
    pub digest: Digest,
    pub decision: Option<Decision>,
    pub closing: Option<Closing>,
}

impl PaneStatus {
    pub fn is_open(&self) -> bool {
        self.decision.is_none() && self.closing.is_none()
    }
}
