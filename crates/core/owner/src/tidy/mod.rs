//! Proposes to merge near-duplicates and to replace outdated facts. It changes nothing that the
//! agent can read: each proposal is an untrusted block until the owner accepts its pane.

mod model;
mod survey;
mod words;

use crate::report::{Report, Section, as_text};
use crate::review::open_review;
use crate::{Owner, Result};
use model::Opinion;
use permit_kernel::{
    BlockRef, Deposit, Facts, Intake, JsonType, Label, PaneStatus, Readable, ReadableId, Refusal,
    Scope,
};
use permit_models::{Model, ModelConfig};
use permit_store::MemoKey;
use permit_store::admin::Progress;
use serde::Serialize;
use std::collections::BTreeSet;
use survey::{Fact, Pair, Relation, Survey};

/// A longer block is a document, not a fact.
const FACT_BYTES: usize = 1000;
/// The texts that one proposal drops.
const DROPPED: usize = 4;
/// Questions to the model in one run. The next run goes on where it stopped.
const QUESTIONS: usize = 50;
/// Blocks that are read in one transaction.
const PAGE: usize = 1000;

/// One text to stand in the place of several blocks.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Proposal {
    pub text: String,
    /// In our own words.
    reason: &'static str,
    replaces: Vec<Block>,
    /// All that it rests on: those that hold `text` too, which stay.
    #[serde(skip)]
    blocks: Vec<ReadableId>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct Block {
    #[serde(serialize_with = "as_text")]
    id: ReadableId,
    text: String,
}

impl From<&Proposal> for Report {
    fn from(Proposal { text, reason, replaces, .. }: &Proposal) -> Self {
        let quoting =
            |words, text: &str| Section { quote: Some(text.into()), ..Section::says(words) };
        let old = replaces.iter().map(|old| quoting(format!("in place of {}", old.id), &old.text));
        let remarks = [quoting("keep".into(), text)].into_iter().chain(old).collect();
        Self { remarks, ..Self::says(format!("Since {reason},")) }
    }
}

/// What one run of tidying found.
#[derive(Debug, Default)]
pub struct Tidying {
    pub proposals: Vec<Proposal>,
    /// Whether another run may find more.
    pub has_more: bool,
    /// Why the model was not asked to the end.
    pub model_error: Option<String>,
}

impl From<&Tidying> for Report {
    fn from(Tidying { proposals, has_more, model_error }: &Tidying) -> Self {
        let made = permit_display::count(proposals.len(), "proposal");
        let headline = match (has_more, proposals.is_empty(), model_error) {
            (true, ..) => format!("This run stopped after {made}."),
            (false, false, _) => format!("This run made {made}."),
            (false, true, Some(_)) => "Nothing new to tidy was found before that.".into(),
            (false, true, None) => "Nothing new to tidy.".into(),
        };
        let warning = |error| format!("The reader model was not asked to the end: {error}");
        Self { warnings: model_error.iter().map(warning).collect(), ..Self::says(headline) }
    }
}

/// The facts, and the pairs among them that are left to look at.
pub struct Findings {
    facts: Vec<Fact>,
    pairs: BTreeSet<Pair>,
    /// The facts that a proposal holds, so that no other rests on them.
    taken: BTreeSet<usize>,
}

impl Owner {
    /// Reads the readable tier once. It passes over what tools may take, declared values, and what
    /// an open pane would replace.
    pub fn survey(&self, progress: Progress<'_>) -> Result<Findings> {
        let mut spared = BTreeSet::new();
        for status in self.open_panes()? {
            spared.extend(status?.pane.replaces().iter().map(|old| old.id));
        }
        let last = self.read(|view| {
            spared.extend(view.policy().declared.values());
            view.state().counters.readable
        })?;
        let mut survey = Survey::default();
        for first in (1..=last).step_by(PAGE) {
            progress(first, last);
            self.read(|view| {
                let ids = (first..=last).take(PAGE).map(ReadableId);
                let blocks = ids.filter(|id| !spared.contains(id)).flat_map(|id| view.readable(id));
                let facts = blocks.filter(|block| view.state().is_live(block) && is_fact(block));
                facts.for_each(|block| survey.add(block));
            })?;
        }
        let (facts, pairs) = survey.finish();
        Ok(Findings { facts, pairs, taken: BTreeSet::new() })
    }

    /// Stores a proposal as untrusted, and opens its pane.
    pub fn propose(&self, proposal: &Proposal) -> Result<PaneStatus> {
        self.write(|stepper| {
            for id in &proposal.blocks {
                let block = stepper.view().readable(*id).ok_or(Refusal::NoSuchBlock(*id))?;
                stepper.view().state().require_live(&block)?;
            }
            let parents = proposal.blocks.iter().copied().map(BlockRef::Readable).collect();
            let deposit = Deposit::new(Intake::Tidy, &proposal.text, proposal.reason);
            let id = stepper.deposit(Deposit { parents, ..deposit })?;
            open_review(stepper, vec![id])
        })
    }
}

fn is_fact(block: &Readable) -> bool {
    matches!(block.label, Label::Typed | Label::Confirmed(Scope::Read))
        && block.datum.json_type == JsonType::String
        && block.datum.text.len() <= FACT_BYTES
}

impl Findings {
    /// Up to `limit` proposals that need no model, the most certain first.
    pub fn by_words(&mut self, owner: &Owner, limit: usize) -> Result<Tidying> {
        let mut groups: Vec<(Pair, Vec<usize>)> = Vec::new();
        let mut has_more = false;
        for pair in self.pairs.iter().take_while(|pair| pair.relation != Relation::Resembles) {
            let is_like = |first: &Pair| (first.relation, first.kept) == (pair.relation, pair.kept);
            let is_full = groups.len() == limit;
            let group = groups.last_mut().filter(|(first, _)| is_like(first));
            if self.is_judged(owner, pair)? {
                continue;
            }
            let is_free = !self.taken.contains(&pair.dropped);
            match group {
                Some((_, dropped)) if is_free && dropped.len() < DROPPED => {
                    dropped.push(pair.dropped);
                }
                None if is_free && !self.taken.contains(&pair.kept.0) && !is_full => {
                    groups.push((*pair, vec![pair.dropped]));
                }
                _ if is_full => {
                    has_more = true;
                    break;
                }
                _ => continue,
            }
            self.taken.extend([pair.kept.0, pair.dropped]);
        }
        let proposals = groups.iter().filter_map(|(first, dropped)| {
            let reason = match first.relation {
                Relation::Contradicts => "a newer block seems to say the opposite",
                Relation::Updates => "a newer block seems to give the same thing another value",
                Relation::Repeats | Relation::Resembles => "one block has the words of the other",
            };
            self.proposal(None, reason, first.kept.0, dropped)
        });
        Ok(Tidying { proposals: proposals.collect(), has_more, model_error: None })
    }

    /// Adds what the model makes of the texts that only resemble each other, newest first.
    pub async fn ask(
        &mut self,
        owner: &Owner,
        config: &ModelConfig,
        limit: usize,
        tidying: &mut Tidying,
    ) -> Result<()> {
        let (model, mut asked) = (Model::new(config), 0);
        let describe = |error: &permit_models::Error| format!("{error}. {}", error.hint());
        for pair in self.pairs.iter().filter(|pair| pair.relation == Relation::Resembles) {
            let Some((old, new)) = self.facts_of(pair) else { continue };
            let (low, high) = ids_of(old, new);
            let key = MemoKey::Distinct(config.model.clone(), low, high);
            if [pair.dropped, pair.kept.0].iter().any(|place| self.taken.contains(place))
                || self.is_judged(owner, pair)?
                || owner.read(|view| view.memo(&key).is_some())?
            {
                continue;
            }
            if asked == QUESTIONS || tidying.proposals.len() >= limit {
                tidying.has_more = true;
                break;
            }
            asked += 1;
            let opinion = match &model {
                Ok(model) => {
                    model::ask(model, &old.text, &new.text).await.map_err(|e| describe(&e))
                }
                Err(error) => Err(describe(error)),
            };
            let (text, reason) = match opinion {
                Ok(Opinion::Outdated) => (None, "the reader model holds the older block outdated"),
                Ok(Opinion::Same { merged }) => (Some(merged), "the reader model merged the two"),
                Ok(Opinion::Distinct) => {
                    owner.memory.keep(&key, "")?;
                    continue;
                }
                Err(model_error) => {
                    tidying.model_error = Some(model_error);
                    break;
                }
            };
            tidying.proposals.extend(self.proposal(text, reason, pair.kept.0, &[pair.dropped]));
            self.taken.extend([pair.kept.0, pair.dropped]);
        }
        Ok(())
    }

    fn facts_of(&self, pair: &Pair) -> Option<(&Fact, &Fact)> {
        self.facts.get(pair.dropped).zip(self.facts.get(pair.kept.0))
    }

    fn is_judged(&self, owner: &Owner, pair: &Pair) -> Result<bool> {
        let Some((dropped, kept)) = self.facts_of(pair) else { return Ok(true) };
        let (low, high) = ids_of(dropped, kept);
        owner.read(|view| view.memo(&MemoKey::Judged(low, high)).is_some())
    }

    /// With no `text` of its own, it proposes that of the fact that is kept.
    fn proposal(
        &self,
        text: Option<String>,
        reason: &'static str,
        kept: usize,
        dropped: &[usize],
    ) -> Option<Proposal> {
        let kept = self.facts.get(kept)?;
        let facts = [kept].into_iter().chain(dropped.iter().flat_map(|at| self.facts.get(*at)));
        let held = |fact: &Fact| {
            Vec::from_iter(fact.blocks.iter().map(|id| Block { id: *id, text: fact.text.clone() }))
        };
        let mut replaces = Vec::from_iter(facts.flat_map(held));
        let blocks = replaces.iter().map(|block| block.id).collect();
        let text = text.unwrap_or_else(|| kept.text.clone());
        replaces.retain(|block| block.text != text);
        Some(Proposal { text, reason, replaces, blocks })
    }
}

/// The oldest block of each, which stands for it. The lower comes first.
fn ids_of(a: &Fact, b: &Fact) -> (ReadableId, ReadableId) {
    let oldest = |fact: &Fact| fact.blocks.first().copied().unwrap_or(ReadableId(0));
    (oldest(a).min(oldest(b)), oldest(a).max(oldest(b)))
}
