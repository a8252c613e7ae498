//! From experience to shared knowledge: distil, gate, screen, consent, publish.
//!
//! Every step is one of the owner's, so the agent sees none of it until a pane is accepted. The queue
//! is a memo, and each step can be taken again, so a run that is cut off goes on where it stopped.

mod candidates;
mod distil;
mod screen;

pub use candidates::Reviewed;
pub use distil::Experience;
pub use screen::Unfit;

use crate::report::{Item, Report, as_text};
use crate::{Error, Owner, Result};
use permit_engine::Error::{Community, Internal};
use permit_engine::for_owner::{consent_unattended, consult_patiently};
use permit_kernel::{Closing, Facts, PaneId, PaneStatus, Readable, Scope, UntrustedId};
use permit_member::protocol::Inert;
use permit_store::MemoKey;
use serde::{Deserialize, Serialize, Serializer};
use std::fmt;

const LOCK: &str = "learn";
/// So that a backlog leaves room for the agent's own panes.
const OPEN_PANES: usize = 20;

/// The person's turn. It records any answer with [`Owner::decide`], and says whether to go on.
pub type Ask<'a> = &'a mut (dyn FnMut(&PaneStatus) -> bool + Send);

/// What one run of learning came to.
#[derive(Debug)]
pub struct Learned {
    pub lessons: Vec<Lesson>,
    /// How many more are queued, which the run has not come to.
    pub unlisted: usize,
    has_reader_model: bool,
}

/// A lesson that a run worked on.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Lesson {
    #[serde(serialize_with = "as_text")]
    pub note: UntrustedId,
    /// It is untrusted unless the gate has passed it.
    pub text: String,
    #[serde(flatten)]
    pub fate: Fate,
}

/// How far a lesson came.
#[derive(Debug, Clone, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Fate {
    /// The next run goes on from this pane's answer.
    Waiting(PaneId),
    /// The next run tries again.
    Delayed(String),
    /// The safety gate did not pass it.
    Declined,
    /// The agent can recall it, and nobody else gets it.
    Kept(Unfit),
    /// It goes out with the next sync.
    Published,
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting(pane) => {
                write!(f, "answer pane {pane} in `permit review`, then run `permit learn`")
            }
            Self::Delayed(cause) => write!(f, "not published yet, since {cause}"),
            Self::Declined => write!(f, "not confirmed"),
            Self::Kept(unfit) => write!(f, "kept at home, since {unfit}"),
            Self::Published => write!(f, "published"),
        }
    }
}

impl Serialize for Fate {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map([("fate", <&str>::from(self)), ("detail", &self.to_string())])
    }
}

impl From<&Lesson> for Item {
    fn from(Lesson { note, text, fate }: &Lesson) -> Self {
        Self { id: note.to_string(), note: Some(fate.to_string()), text: Some(text.clone()) }
    }
}

impl From<&Learned> for Report {
    fn from(learned: &Learned) -> Self {
        Self::says(match (learned.lessons.len(), learned.has_reader_model) {
            (0, true) => "There is nothing new to learn.".into(),
            (0, false) => "There is nothing new to learn. With no [models.reader], only notes and \
                           lines that are worded as advice in English count: \"When…\", \"If…\", \"Never…\"."
                .into(),
            (count, _) => format!("Worked on {}.", permit_display::count(count, "lesson")),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Queued {
    note: UntrustedId,
    gate: Option<PaneId>,
    consent: Option<PaneId>,
}

struct Run<'a, 'b> {
    owner: &'a Owner,
    queue: Vec<Queued>,
    ask: Ask<'b>,
    goes_on: bool,
    /// They are not in the community's log yet.
    published: Vec<String>,
}

impl Owner {
    /// Takes each distilled lesson as far as it can go.
    pub async fn learn(&self, ask: Ask<'_>) -> Result<Learned> {
        let _lock = self.home().lock(LOCK)?;
        self.upkeep()?;
        let queue = self.queue()?;
        let mut run = Run { owner: self, queue, ask, goes_on: true, published: Vec::new() };
        let (mut lessons, mut place) = (Vec::new(), 0);
        while let Some(note) = run.queue.get(place).map(|queued| queued.note)
            && run.goes_on
            && place < OPEN_PANES
        {
            let lesson = run.advance(note).await?;
            if let Some(Lesson { fate: Fate::Waiting(_) | Fate::Delayed(_), .. }) = lesson {
                place += 1;
            } else {
                run.queue.remove(place);
                run.save()?;
            }
            lessons.extend(lesson);
        }
        let has_reader_model = self.config().models.reader.is_some();
        Ok(Learned { lessons, unlisted: run.queue.len().saturating_sub(place), has_reader_model })
    }

    fn queue(&self) -> Result<Vec<Queued>> {
        let kept = self.read(|view| view.memo(&MemoKey::LessonQueue))?;
        Ok(kept.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }
}

fn as_memo(queue: &[Queued]) -> String {
    serde_json::json!(queue).to_string()
}

impl Run<'_, '_> {
    /// `None` if the note has been erased or evicted.
    async fn advance(&mut self, note: UntrustedId) -> Result<Option<Lesson>> {
        let owner = self.owner;
        let Some(payload) = owner.untrusted_block(note)?.and_then(|block| block.payload) else {
            return Ok(None);
        };
        let datum = payload.datum;
        let confirmed = || owner.read(|view| view.find_confirmed(&Scope::Read, &datum));
        let mut waiting = None;
        if confirmed()?.is_none() {
            let opened = self.pane(note, |queued| &mut queued.gate, || owner.review(&[note]))?;
            if opened.is_open() {
                consult_patiently(&owner.memory, &opened).await?;
            }
            waiting = Some(self.put_to_person(&opened)?).filter(PaneStatus::is_open);
        }
        let fate = match (confirmed()?, waiting) {
            (Some(block), _) => self.share(note, &block).await?,
            (None, Some(status)) => Fate::Waiting(status.pane.id),
            (None, None) => Fate::Declined,
        };
        Ok(Some(Lesson { note, text: datum.text, fate }))
    }

    async fn share(&mut self, note: UntrustedId, block: &Readable) -> Result<Fate> {
        let (owner, text) = (self.owner, &block.datum.text);
        if !self.queue.iter().any(|queued| queued.note == note && queued.consent.is_some()) {
            match screen::unfit(owner, text, &self.published).await {
                Ok(None) => {}
                Ok(Some(unfit)) => return Ok(Fate::Kept(unfit)),
                Err(error) => return Ok(Fate::Delayed(error.to_string())),
            }
        }
        let opened = match self.pane(note, |queued| &mut queued.consent, || owner.publish(block.id))
        {
            Err(Error::Engine(Community(permit_member::Error::Inert(Inert::Duplicate)))) => {
                return Ok(Fate::Kept(Unfit::Duplicate));
            }
            Err(Error::Engine(Community(error))) => return Ok(Fate::Delayed(error.to_string())),
            opened => opened?,
        };
        if opened.is_open() && owner.config().learn.unattended_consent {
            consent_unattended(&owner.memory, &opened).await?;
        }
        let status = self.put_to_person(&opened)?;
        Ok(match &status.decision {
            None if status.is_open() => Fate::Waiting(status.pane.id),
            Some(decision) if decision.answer.accepts_all() => {
                self.published.push(text.clone());
                Fate::Published
            }
            _ => Fate::Kept(Unfit::NoConsent),
        })
    }

    /// The pane of an earlier run, unless it expired. Or else a new one, which is noted before anybody can be asked.
    fn pane(
        &mut self,
        note: UntrustedId,
        slot: fn(&mut Queued) -> &mut Option<PaneId>,
        open: impl FnOnce() -> Result<PaneStatus>,
    ) -> Result<PaneStatus> {
        let queued = self.queue.iter_mut().find(|queued| queued.note == note);
        let slot = slot(queued.ok_or(Internal("a lesson left the queue while it was worked on"))?);
        let earlier = slot.map(|id| self.owner.pane(id)).transpose()?.flatten();
        if let Some(earlier) = earlier.filter(|it| it.closing != Some(Closing::Expired)) {
            return Ok(earlier);
        }
        let opened = open()?;
        *slot = Some(opened.pane.id);
        self.save().map(|()| opened)
    }

    fn put_to_person(&mut self, opened: &PaneStatus) -> Result<PaneStatus> {
        if self.goes_on && self.owner.memory.is_undecided(opened.pane.id)? {
            self.goes_on = (self.ask)(opened);
        }
        Ok(self.owner.memory.opened_pane(opened.pane.id)?)
    }

    fn save(&self) -> Result<()> {
        Ok(self.owner.memory.keep(&MemoKey::LessonQueue, &as_memo(&self.queue))?)
    }
}
