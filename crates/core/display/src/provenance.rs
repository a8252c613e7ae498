//! Where a pane's values came from.

use crate::canvas::{Canvas, Tone};
use crate::names::{self, count, list};
use permit_kernel::{BlockRef, Origin, Pane, PaneValue, Source, Subject, UntrustedId};
use std::collections::{BTreeMap, BTreeSet};

/// The sources of one pane, traced back to where their content came in.
pub(crate) struct Provenance<'a> {
    pane: &'a Pane,
    sources: BTreeMap<UntrustedId, &'a Source>,
    /// For each source, the blocks through which its content came in from outside.
    entries: BTreeMap<UntrustedId, BTreeSet<UntrustedId>>,
    /// Whether it is a pane of texts to keep whose own blocks are described differently.
    has_own_sources: bool,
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
        let own = pane.values.iter().flat_map(|value| &value.from).filter_map(|id| sources.get(id));
        let has_own_sources = matches!(pane.subject, Subject::Keep { .. })
            && BTreeSet::from_iter(own.map(|source| &source.about)).len() > 1;
        Self { pane, sources, entries, has_own_sources }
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

    /// One sentence for a value that was resolved from these blocks. An answer that is not verbatim as a
    /// whole, such as a list, needs no warning if the value `is_found` in what was read.
    pub fn summary(&self, from: &[UntrustedId], is_found: bool) -> String {
        let (entries, others) = self.entries(from);
        let mut origins: Vec<_> = entries
            .iter()
            .map(|entry| format!("{} on {}", origin(&entry.origin), entry.day))
            .collect();
        origins.dedup();
        origins.extend(others.then(|| "blocks not described here".into()));
        let is_reworded = |source: &&Source| {
            matches!(source.origin, Origin::Reader { choices: 0, verbatim: false, .. })
        };
        let warning = match !is_found && self.behind(from).iter().any(is_reworded) {
            true => " The reader's answer does not occur verbatim in what it read.",
            false => "",
        };
        format!("From {}.{warning}", list(origins.into_iter()))
    }

    /// These blocks, and all whose content went into them. A tool's arguments are not its content.
    pub fn behind(&self, from: &[UntrustedId]) -> Vec<&'a Source> {
        let mut reached: BTreeSet<_> = from.iter().copied().collect();
        let is_reached = |source: &&Source| {
            let is_reached = reached.contains(&source.id);
            if is_reached && !matches!(source.origin, Origin::Tool(_)) {
                reached.extend(untrusted_parents(source));
            }
            is_reached
        };
        self.sources.values().rev().copied().filter(is_reached).collect()
    }

    /// How the values got here. What has been said under a value, or of an equal source, is left out.
    pub fn draw(&self, canvas: &mut Canvas) {
        let own = self.pane.values.iter().filter(|_| self.is_review()).flat_map(|it| &it.from);
        let (own, mut seen) = (BTreeSet::from_iter(own), BTreeSet::new());
        let is_news = |source: &&Source| match own.contains(&source.id) {
            true => !self.has_own_sources && source.about.as_deref() != Some(""),
            false => true,
        };
        let sources = self.pane.sources.iter().filter(is_news);
        let sources = Vec::from_iter(sources.filter(|it| seen.insert((describe(it), &it.about))));
        if !sources.is_empty() {
            canvas.gap();
            canvas.say(0, Tone::Strong, "How it got here, nearest first");
        }
        sources.into_iter().for_each(|source| draw_source(canvas, source));
        let parents = self.pane.sources.iter().flat_map(untrusted_parents);
        let named = parents.chain(self.pane.values.iter().flat_map(|value| value.from.clone()));
        let missing: BTreeSet<_> = named.filter(|id| !self.sources.contains_key(id)).collect();
        if !missing.is_empty() {
            let blocks = count(missing.len(), "more block");
            let see = if canvas.parts.is_some() { "its lineage" } else { "`permit log --all`" };
            canvas.say(2, Tone::Alert, &format!("Not described here: {blocks}. See {see}."));
        }
    }

    /// Among texts to keep that each have a file or a reason of their own, this one's.
    pub fn draw_own_source(&self, canvas: &mut Canvas, value: &PaneValue) {
        let own = value.from.iter().filter_map(|id| self.sources.get(id));
        own.filter(|source| self.has_own_sources && source.about.as_deref() != Some(""))
            .for_each(|source| draw_source(canvas, source));
    }

    fn is_review(&self) -> bool {
        matches!(self.pane.subject, Subject::Keep { .. })
    }
}

/// A block's id would say nothing to the person. `permit lineage` and the JSON have them.
fn describe(source: &Source) -> String {
    let mut words = origin(&source.origin);
    words.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    match source.origin {
        Origin::Reader { verbatim: true, .. } => format!("{words}, verbatim"),
        Origin::Reader { by_path: true, .. } => words,
        Origin::Reader { .. } => format!("{words}, not verbatim"),
        _ => format!("{words} on {}", source.day),
    }
}

fn draw_source(canvas: &mut Canvas, source: &Source) {
    let words = describe(source);
    match source.about.as_deref() {
        None => canvas.say(2, Tone::Normal, &format!("{words} (since evicted)")),
        Some("" | "{}") => canvas.say(2, Tone::Normal, &words),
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
