//! What the owner can name as the start of a lineage, a revocation or an erasure.

use super::graph::{Graph, Id, Marks, Role, mark};
use crate::erasure::matcher::ErasureMatcher;
use crate::log::Record;
use crate::view::without_marks;
use crate::{Error, Result, View};
use permit_kernel::{Basis, BlockRef, Decider, Entry, GrantId, Handle, Origin, PaneId, Rule};
use std::str::FromStr;

/// A selection of records, as the owner writes it: `r12`, `tool:NAME`, `text:WORDS`.
#[derive(Debug, Clone, PartialEq, Eq, strum::Display)]
pub enum Source {
    #[strum(transparent)]
    Block(BlockRef),
    /// What the handle holds, and the call that it was issued for.
    #[strum(transparent)]
    Handle(Handle),
    /// The pane, and what it let through.
    #[strum(transparent)]
    Pane(PaneId),
    /// The grant. To a lineage or an erasure, it is the pane on which it was made.
    #[strum(transparent)]
    Grant(GrantId),
    /// The tool's calls and their output.
    #[strum(to_string = "tool:{0}")]
    Tool(String),
    /// The values that are confirmed for this tool and, to a revocation, its grants.
    #[strum(to_string = "allowed:{0}")]
    Allowed(String),
    /// What was imported from a file or folder of this name; with none, all that was imported.
    #[strum(to_string = "import:{0}")]
    Import(String),
    /// All that was stored or called on this day, in the user's zone.
    #[strum(to_string = "day:{0}")]
    Day(jiff::civil::Date),
    /// What a kind of decider let through, or one command, model, rule or grant.
    #[strum(to_string = "decider:{0}")]
    Decider(String),
    /// The blocks that hold these words.
    #[strum(to_string = "text:{0}")]
    Text(String),
    /// Likewise, even within a longer word.
    #[strum(to_string = "part:{0}")]
    Part(String),
}

impl FromStr for Source {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        const EXPECTED: &str = "expected an id such as r12, u7, h3, p4 or g4, or one of tool:NAME, \
                                allowed:TOOL, import:FILE, day:YYYY-MM-DD, decider:NAME, text:WORDS, \
                                part:TEXT";
        let Some((kind, name)) = text.split_once(':') else {
            let block = text.parse().map(BlockRef::Readable);
            let block = block.or_else(|_| text.parse().map(BlockRef::Untrusted));
            let handle = |_| text.strip_prefix('h').unwrap_or(text).parse().map(Self::Handle);
            let source = block.map(Self::Block).or_else(handle);
            let source = source.or_else(|_| text.parse().map(Self::Pane));
            return source.or_else(|_| text.parse().map(Self::Grant)).map_err(|_| EXPECTED);
        };
        match (kind, name.trim().to_owned()) {
            ("import", name) => Ok(Self::Import(name)),
            ("text" | "part", words) if ErasureMatcher::is_too_short(&words) => {
                Err("expected at least 4 bytes of text")
            }
            ("text", words) => Ok(Self::Text(words)),
            ("part", words) => Ok(Self::Part(words)),
            ("day", day) => day.parse().map(Self::Day).map_err(|_| "expected day:YYYY-MM-DD"),
            (_, name) if name.is_empty() => Err(EXPECTED),
            ("tool", name) => Ok(Self::Tool(name)),
            ("allowed", name) => Ok(Self::Allowed(name)),
            ("decider", name) => Ok(Self::Decider(name)),
            _ => Err(EXPECTED),
        }
    }
}

impl Source {
    pub(crate) fn words(&self) -> Option<&str> {
        match self {
            Self::Text(words) | Self::Part(words) => Some(words),
            _ => None,
        }
    }

    /// What finds its words, if it has any.
    pub(crate) fn matcher(&self) -> Result<Option<ErasureMatcher>> {
        match self {
            Self::Text(words) => ErasureMatcher::of(words).map(Some),
            Self::Part(words) => ErasureMatcher::of_part(words).map(Some),
            _ => Ok(None),
        }
    }

    /// Whether it names one thing, and not whatever fits.
    pub(crate) fn is_single(&self) -> bool {
        matches!(self, Self::Block(_) | Self::Handle(_) | Self::Pane(_) | Self::Grant(_))
    }
}

impl Graph {
    /// A source that names nothing is most likely mistyped. Only words may well be nowhere.
    pub fn select(&self, view: &View<'_>, sources: &[Source]) -> Result<Marks> {
        self.select_beside(view, sources, |_| false)
    }

    /// Likewise, where a source may name something else than a record.
    pub fn select_beside<'a>(
        &self,
        view: &View<'_>,
        sources: impl IntoIterator<Item = &'a Source>,
        names_other: impl Fn(&Source) -> bool,
    ) -> Result<Marks> {
        let mut marks = vec![None; self.records.len()];
        for source in sources {
            let found = self.places_of(view, source)?;
            if found.is_empty() && source.words().is_none() && !names_other(source) {
                return Err(Error::NoMatch(source.to_string()));
            }
            found.into_iter().for_each(|place| mark(&mut marks, place, Role::Source));
        }
        self.complete_imports(view, &mut marks)?;
        Ok(marks)
    }

    pub fn places_of(&self, view: &View<'_>, source: &Source) -> Result<Vec<usize>> {
        let words = match source {
            Source::Block(block) => return Ok(Vec::from_iter(self.place(Id::Block(*block)))),
            Source::Grant(grant) if self.pane_with(*grant).is_none() => return Ok(Vec::new()),
            _ => source.matcher()?,
        };
        let mut places = Vec::new();
        for (place, record) in self.records.iter().enumerate() {
            let fits = match (source, record.entry(), &words) {
                (_, Some(Entry::Readable { .. } | Entry::Untrusted { .. }), Some(words)) => {
                    let block = view.sealed(record)?.map(|block| without_marks(record, block));
                    block.is_some_and(|block| words.matches_block(&block))
                }
                (
                    Source::Import(name),
                    Some(Entry::Untrusted { origin: Origin::Import, .. }),
                    _,
                ) => {
                    name.is_empty() || view.import_marks(record)?.is_some_and(|it| it.are_of(name))
                }
                _ => self.fits(view, source, record),
            };
            places.extend(fits.then_some(place));
        }
        Ok(places)
    }

    /// The record of the pane on which this grant was made, whether or not it is live.
    pub fn pane_with(&self, grant: GrantId) -> Option<&Record> {
        let pane = self.records.get(self.place(Id::Pane(grant.pane()))?)?;
        self.grant_made_on(pane).map(|_| &**pane)
    }

    fn fits(&self, view: &View<'_>, source: &Source, record: &Record) -> bool {
        let (Some(entry), Some(_)) = (record.entry(), Id::of(record)) else { return false };
        match (source, entry) {
            (Source::Handle(wanted), Entry::Started { handle, .. })
            | (Source::Handle(wanted), Entry::Untrusted { handle: Some(handle), .. }) => {
                wanted == handle
            }
            (Source::Pane(pane), _) => Self::pane_of(record) == Some(*pane),
            (Source::Grant(grant), _) => Self::pane_of(record) == Some(grant.pane()),
            (Source::Tool(name), Entry::Started { tool: Some(tool), .. })
            | (Source::Tool(name), Entry::Untrusted { origin: Origin::Tool(tool), .. }) => {
                name == tool
            }
            (Source::Allowed(name), Entry::Readable { label, .. }) => label.tool() == Some(name),
            // Declared values belong to the settings, whenever those were first read.
            (Source::Day(_), Entry::Readable { basis: Basis::Configuration, .. }) => false,
            (Source::Day(day), _) => view.day_of(record).0 == day.to_string(),
            (Source::Decider(name), _) => self.decision_on(record).is_some_and(|decision| {
                let (kind, own) = decider_names(&decision.decider);
                super::node::accepts_any(&decision.answer) && [kind, &own].contains(&name.as_str())
            }),
            _ => false,
        }
    }
}

/// Its kind, and its own name.
pub(super) fn decider_names(decider: &Decider) -> (&'static str, String) {
    match decider {
        Decider::Person(channel) => {
            let name = serde_json::json!(channel);
            ("person", name.as_str().unwrap_or_default().into())
        }
        Decider::Command(program) => ("command", program.clone()),
        Decider::Model(name) => ("model", name.clone()),
        Decider::Rule { rule: Rule::SmallAnswers, .. } => ("rule", "small_answers".into()),
        Decider::Rule { rule: Rule::RoundTrip, .. } => ("rule", "round_trip".into()),
        Decider::Grant { grant, .. } => ("grant", grant.to_string()),
    }
}
