//! Reviewing other members' lessons when a task calls for them.

use super::Ask;
use crate::report::{Report, each_as_text};
use crate::{Owner, Result};
use permit_engine::for_owner::consult_patiently;
use permit_kernel::{Facts, PaneId, Scope};
use permit_member::Listed;
use permit_search::{is_common, query_terms, stem, stems};
use permit_store::MemoKey;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeSet;

const SEARCHED: u32 = 50;
const FOR_ONE_TASK: usize = 3;
/// One word in common is chance.
const FEWEST_SHARED: usize = 2;

/// What came of the candidates that were put to the deciders for one task.
#[derive(Debug, Default, Serialize)]
pub struct Reviewed {
    pub reviewed: usize,
    accepted: usize,
    #[serde(serialize_with = "each_as_text")]
    open: Vec<PaneId>,
}

impl From<&Reviewed> for Report {
    fn from(Reviewed { reviewed, accepted, open }: &Reviewed) -> Self {
        let all = permit_display::count(reviewed, "candidate");
        Self::says(format!("{all}: {accepted} accepted, {} waiting for review.", open.len()))
    }
}

impl Owner {
    /// Puts to the deciders the few candidates that match the task best, within the day's budget. Each
    /// answer is a verdict, and the agent can recall what is accepted. No item is put to them twice.
    pub async fn review_for(&self, task: &str, ask: Ask<'_>) -> Result<Reviewed> {
        let mut found = Reviewed::default();
        for listed in self.matching(task)? {
            if found.reviewed == FOR_ONE_TASK {
                break;
            }
            if !self.spend_review_on(&listed)? {
                continue;
            }
            let opened = self.check_item(listed.id)?;
            if !consult_patiently(&self.memory, &opened).await? {
                self.memory.keep(&MemoKey::LessonSeen(listed.name()), "")?;
            }
            let goes_on = !self.memory.is_undecided(opened.pane.id)? || ask(&opened);
            let status = self.memory.opened_pane(opened.pane.id)?;
            found.reviewed += 1;
            found.open.extend(status.is_open().then_some(status.pane.id));
            found.accepted +=
                usize::from(status.decision.is_some_and(|it| it.answer.accepts_all()));
            if !goes_on {
                break;
            }
        }
        Ok(found)
    }

    /// A fault of the community costs the task only these.
    fn matching(&self, task: &str) -> Result<Vec<Listed>> {
        let found = self.memory.community_view().with(|member| {
            let (key, is_alarmed) = (member.membership().key(), member.standing()?.alarm.is_some());
            let Some(me) = member.replica().identity(key)?.filter(|_| !is_alarmed) else {
                return Ok(Vec::new());
            };
            let mut found = member.replica().search_candidates(task, SEARCHED)?;
            found.retain(|listed| listed.item.is_fresh_for(me.who));
            Ok(found)
        });
        let mut found = found.ok().flatten().unwrap_or_default();
        let words = query_terms(task).into_iter().filter(|term| !is_common(term));
        let words = BTreeSet::from_iter(words.map(|term| stem(&term).into_owned()));
        let shared = |listed: &Listed| {
            let text = listed.text.as_ref().map_or("", |datum| &datum.text);
            BTreeSet::from_iter(stems(text)).intersection(&words).count()
        };
        found.retain(|listed| shared(listed) >= FEWEST_SHARED);
        // Stable, so that among equals those nearest to their quorum come first.
        found.sort_by_cached_key(|listed| Reverse(shared(listed)));
        Ok(found)
    }

    /// False if the budget is spent, or the item has been seen here.
    fn spend_review_on(&self, listed: &Listed) -> Result<bool> {
        self.write(|stepper| {
            let view = stepper.view();
            let today = format!("{} ", view.state().day);
            let spent = view
                .memo(&MemoKey::LessonReviews)
                .and_then(|it| it.strip_prefix(&today)?.parse().ok());
            let spent: u32 = spent.unwrap_or(0);
            let is_new = |datum| view.find_confirmed(&Scope::Read, datum).is_none();
            let is_due = spent < self.config().learn.reviews_per_day
                && view.memo(&MemoKey::LessonSeen(listed.name())).is_none()
                && listed.text.as_ref().is_some_and(is_new);
            if is_due {
                stepper.keep(&MemoKey::LessonReviews, &format!("{today}{}", spent + 1))?;
            }
            Ok(is_due)
        })
    }
}
