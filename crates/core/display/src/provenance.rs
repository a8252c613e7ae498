//! Where a pane's values came from.

use crate::canvas::{Canvas, Tone};
use crate::names::{self, count, list};
use permit_kernel::{BlockRef, Origin, Pane, Source, UntrustedId};
use std::collections::{BTreeMap, BTreeSet};

/// The sources of one pane, traced back to where their content came in.
pub(crate) struct Provenance<'a> {
    pane: &'a Pane,
    sources: BTreeMap<UntrustedId, &'a Source>,
    /// For each source, the blocks through which its content came in from outside.
    entries: BTreeMap<UntrustedId, BTreeSet<UntrustedId>>,
}

impl<'a> Provenance<'a> {
    pub fn of(pane: &'a Pane) -> Self {
        let sources: BTreeMap<_, _> =
            pane.sources.iter().map(|source| (source.id, source)).collect();
        let mut entries: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        // A block is younger than its parents, so theirs are known by its turn.
        for (id, source) in &sources {
            let mut found = BTreeSet::new();
            if !matches!(source.origin, Origin::Tool(_)) {
                for parent in untrusted_parents(source) {
                    match entries.get(&parent) {
                        Some(known) => found.extend(known),
                        None => found.extend([parent]),
                    }
                }
            }
            entries.insert(*id, if found.is_empty() { BTreeSet::from([*id]) } else { found });
        }
        Self { pane, sources, entries }
    }

    /// The sources through which these blocks' content came in, and whether there are others that
    /// the pane does not describe.
    pub fn entries(&self, from: &[UntrustedId]) -> (Vec<&'a Source>, bool) {
        let (mut described, mut others) = (BTreeMap::new(), false);
        for id in from {
            let Some(entries) = self.entries.get(id) else {
                others = true;
                continue;
            };
            let known = self.sources.iter().filter(|(id, _)| entries.contains(id));
            others |= known.clone().count() < entries.len();
            described.extend(known.map(|(id, source)| (*id, *source)));
        }
        (described.into_values().collect(), others)
    }

    /// One sentence for a value that was resolved from these blocks.
    pub fn summary(&self, from: &[UntrustedId]) -> String {
        let (entries, others) = self.entries(from);
        let mut origins: Vec<_> = entries
            .iter()
            .map(|entry| format!("{} on {}", origin(&entry.origin), entry.day))
            .collect();
        origins.dedup();
        origins.extend(others.then(|| "blocks not described here".into()));
        let blocks = list(from.iter().map(UntrustedId::to_string));
        let warning = match self.is_reworded(from) {
            true => " The reader's answer does not occur verbatim in what it read.",
            false => "",
        };
        format!("From {} (see {blocks}).{warning}", list(origins.into_iter()))
    }

    /// Whether a reader put any of these blocks' content into words of its own.
    fn is_reworded(&self, from: &[UntrustedId]) -> bool {
        let mut reached: BTreeSet<_> = from.iter().copied().collect();
        self.sources.values().rev().any(|source| {
            if !reached.contains(&source.id) || matches!(source.origin, Origin::Tool(_)) {
                return false;
            }
            reached.extend(untrusted_parents(source));
            matches!(source.origin, Origin::Reader { choices: 0, verbatim: false, .. })
        })
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        if !self.pane.sources.is_empty() {
            canvas.gap();
            canvas.say(0, Tone::Strong, "Sources, nearest first");
        }
        for source in &self.pane.sources {
            draw_source(canvas, source);
        }
        let parents = self.pane.sources.iter().flat_map(untrusted_parents);
        let named = parents.chain(self.pane.values.iter().flat_map(|value| value.from.clone()));
        let missing: BTreeSet<_> = named.filter(|id| !self.sources.contains_key(id)).collect();
        if !missing.is_empty() {
            let blocks = count(missing.len(), "more block");
            let see = if canvas.parts.is_some() { "its lineage" } else { "`permit log --all`" };
            canvas.say(2, Tone::Alert, &format!("Not described here: {blocks}. See {see}."));
        }
    }
}

fn draw_source(canvas: &mut Canvas, source: &Source) {
    let mut words = format!("{} {}: {}", source.id, source.day, origin(&source.origin));
    if !source.parents.is_empty() {
        let link = match source.origin {
            Origin::Tool(_) => "given",
            Origin::Reader { verbatim: true, .. } => "verbatim from",
            Origin::Reader { verbatim: false, .. } => "not verbatim, from",
            _ => "from",
        };
        words += &format!(", {link} {}", list(source.parents.iter().map(BlockRef::to_string)));
    }
    match source.about.as_deref() {
        None => canvas.say(2, Tone::Normal, &format!("{words} (since evicted)")),
        Some("") => canvas.say(2, Tone::Normal, &words),
        Some(about) => canvas.quote(2, &format!("{words}, {}:", about_is(&source.origin)), about),
    }
    if let Origin::Tool(tool) = &source.origin {
        draw_unusual_name(canvas, 4, tool);
    }
}

/// Shows a tool's name if our sentences could not.
pub(crate) fn draw_unusual_name(canvas: &mut Canvas, indent: usize, tool: &str) {
    if names::plain(tool).is_none() {
        canvas.quote(indent, "The tool's name:", tool);
    }
}

/// Where a block came from, to follow "from".
pub fn origin(origin: &Origin) -> String {
    match origin {
        Origin::Tool(tool) => format!("the output of {}", names::tool(tool)),
        Origin::Reader { choices: 0, .. } => "the reader's answer".into(),
        Origin::Reader { choices, .. } => {
            format!("the reader's pick of {}", count(*choices, "choice"))
        }
        Origin::Note => "a note by the agent".into(),
        Origin::Notes => "a list of notes by the agent".into(),
        Origin::Paste => "pasted text".into(),
        Origin::Salvage => "text salvaged from a damaged store".into(),
        Origin::Import => "an imported file".into(),
        Origin::Edit => "your edit".into(),
        Origin::Tidy => "a proposal of `permit tidy`".into(),
        Origin::Lesson => "a lesson that the reader drew".into(),
        Origin::Community => "an item that a member of your community published".into(),
    }
}

/// What the `about` of such a block is.
pub(crate) fn about_is(origin: &Origin) -> &'static str {
    match origin {
        Origin::Tool(_) => "called with",
        Origin::Reader { by_path: true, .. } => "at the path",
        Origin::Reader { .. } => "asked",
        Origin::Import => "read from",
        Origin::Tidy => "because",
        Origin::Lesson => "from",
        Origin::Community => "listed as",
        Origin::Note | Origin::Notes | Origin::Paste | Origin::Salvage | Origin::Edit => {
            "described as"
        }
    }
}

fn untrusted_parents(source: &Source) -> impl Iterator<Item = UntrustedId> {
    source.parents.iter().filter_map(|parent| match parent {
        BlockRef::Untrusted(id) => Some(*id),
        BlockRef::Readable(_) => None,
    })
}
