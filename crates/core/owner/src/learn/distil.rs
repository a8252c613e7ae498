//! The reader turns an experience into untrusted notes.

use super::screen::{is_advice, is_advice_begun};
use super::{LOCK, Queued, as_memo};
use crate::{Owner, Result};
use permit_kernel::{BlockRef, Deposit, Facts, Handle, Intake, Origin, Untrusted};
use permit_models::{Error, Model, Request, defang};
use permit_store::MemoKey;
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};

/// The most that a reader model may draw from one experience.
const LESSONS: usize = 3;

/// A conversation, or the part of one that has not been learned from.
#[derive(Debug, Clone, PartialEq)]
pub struct Experience {
    /// Such as `c3`.
    pub name: String,
    /// How far it goes. [`Owner::distilled_until`] gives this back.
    pub end: u64,
    /// What was said and called.
    pub transcript: String,
    /// What the calls returned, and the agent's notes.
    pub handles: Vec<Handle>,
}

#[derive(Deserialize)]
struct Reply {
    lessons: Vec<String>,
}

impl Owner {
    /// How far the experience of this name has been learned from.
    pub fn distilled_until(&self, name: &str) -> Result<u64> {
        let kept = self.read(|view| view.memo(&self.progress_key(name)))?;
        Ok(kept.and_then(|end| end.parse().ok()).unwrap_or(0))
    }

    /// Queues its lessons for [`Owner::learn`], once. With no reader model, they are those of the
    /// agent's own notes that are worded as advice.
    pub async fn distil(&self, experience: &Experience) -> Result<()> {
        let Experience { name, end, transcript, handles } = experience;
        let held =
            self.read(|view| Vec::from_iter(handles.iter().filter_map(|it| view.held(*it))))?;
        let (notes, outputs): (Vec<_>, _) =
            held.into_iter().partition(|it| it.origin == Origin::Note);
        let is_lesson =
            |note: &&Untrusted| note.payload.as_ref().is_some_and(|it| is_advice(&it.datum.text));
        let notes = Vec::from_iter(notes.iter().filter(is_lesson));
        self.queue_lessons(name, *end, async || match self.config().models.reader {
            Some(_) => Ok((Vec::new(), self.ask_reader(transcript, &outputs, name).await?)),
            None => Ok((notes.iter().map(|note| note.id).collect(), Vec::new())),
        })
        .await
    }

    /// Likewise for the record of some other agent's work. With no reader model, the lessons are its
    /// lines that are worded as advice.
    pub async fn distil_text(&self, text: &str, about: &str) -> Result<()> {
        let name = hex::encode(Sha256::digest(text.split_whitespace().collect::<String>()));
        self.queue_lessons(&name, 1, async || {
            let advice = unwrapped(text).into_iter().filter(|line| is_advice(line));
            let lessons = match self.config().models.reader {
                Some(_) => self.ask_reader(text, &[], about).await?,
                None => advice.map(|line| Deposit::new(Intake::Lesson, line, about)).collect(),
            };
            Ok((Vec::new(), lessons))
        })
        .await
    }

    /// A reader model gets its own turn at what was gone through without one.
    fn progress_key(&self, name: &str) -> MemoKey {
        match self.config().models.reader {
            Some(_) => MemoKey::LessonsRead(name.into()),
            None => MemoKey::LessonsSkimmed(name.into()),
        }
    }

    async fn queue_lessons(
        &self,
        name: &str,
        end: u64,
        find: impl AsyncFnOnce() -> Result<(Vec<permit_kernel::UntrustedId>, Vec<Deposit>)>,
    ) -> Result<()> {
        let _lock = self.home().lock(LOCK)?;
        if self.distilled_until(name)? >= end {
            return Ok(());
        }
        let ((mut notes, mut fresh), mut queue) = (find().await?, self.queue()?);
        fresh.retain(|it| it.check().is_ok());
        fresh.dedup_by(|a, b| a.text == b.text);
        self.write(|stepper| {
            for deposit in fresh {
                notes.push(stepper.deposit(deposit)?);
            }
            notes.retain(|note| queue.iter().all(|queued| queued.note != *note));
            queue.extend(notes.into_iter().map(|note| Queued { note, gate: None, consent: None }));
            stepper.keep(&MemoKey::LessonQueue, &as_memo(&queue))?;
            stepper.keep(&self.progress_key(name), &end.to_string())
        })
    }

    async fn ask_reader(
        &self,
        transcript: &str,
        outputs: &[Untrusted],
        about: &str,
    ) -> Result<Vec<Deposit>> {
        let Some(config) = &self.config().models.reader else { return Ok(Vec::new()) };
        let model = Model::new(config)?;
        let named = outputs.iter().filter_map(|block| {
            Some((format!("{} holds", block.handle?), block.payload.as_ref()?.datum.text.as_str()))
        });
        let parts = Vec::from_iter([("The work".into(), transcript)].into_iter().chain(named));
        let mut room = parts.iter().map(|(_, text)| text.len()).max().unwrap_or_default();
        while room > 0 && !model.likely_fits(&request(&parts, room)) {
            room = room * 3 / 4;
        }
        let reply = model.complete(&request(&parts, room)).await?.text;
        let malformed = |_| Error::Malformed("it did not give a list of lessons".into());
        let Reply { lessons } = serde_json::from_str(&reply).map_err(malformed)?;
        let parents = Vec::from_iter(outputs.iter().map(|block| BlockRef::Untrusted(block.id)));
        let deposit = |text: &String| Deposit {
            parents: parents.clone(),
            ..Deposit::new(Intake::Lesson, text.trim(), about)
        };
        Ok(lessons.iter().take(LESSONS).map(deposit).collect())
    }
}

/// The lines of `text`, with those of a wrapped sentence as one. Advice that is cut before its
/// "unless" says something else.
fn unwrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines().flat_map(|line| line.split('\r')).map(str::trim) {
        let is_open = |last: &&mut String| {
            let goes_on = line.starts_with(char::is_lowercase) && !line.contains(": ");
            is_advice_begun(last)
                && !last.ends_with(['.', '!', '?'])
                && (goes_on || last.ends_with(','))
        };
        match lines.last_mut().filter(is_open).filter(|_| !line.is_empty()) {
            Some(last) => last.extend([" ", line]),
            None => lines.push(line.into()),
        }
    }
    lines
}

/// Each part keeps `room` bytes: its start says what the task was, and its end what came of it.
fn request(parts: &[(String, &str)], room: usize) -> Request {
    let abridged = |(name, text): &(String, &str)| {
        let ends = (
            text.floor_char_boundary(room / 2),
            text.ceil_char_boundary(text.len().saturating_sub(room / 2)),
        );
        match text.get(..ends.0).zip(text.get(ends.1..)).filter(|_| text.len() > room) {
            Some((start, end)) => format!("{name}:\n{start}\n[…]\n{end}\n\n"),
            None => format!("{name}:\n{text}\n\n"),
        }
    };
    let lessons = json!({"type": "array", "items": {"type": "string"}});
    let text = defang(&String::from_iter(parts.iter().map(abridged)));
    Request::for_object(include_str!("distil.txt"), text, &[("lessons", lessons)])
}
