//! `permit learn`, and the same step at the end of a conversation.

use crate::community::sync_if_member;
use crate::context::{Context, block_on};
use crate::failure::Result;
use crate::output::{DIM, Output, counted, lines, tell};
use crate::terminal::Terminal;
use crate::{progress, review};
use permit_chat::{Conversation, ConversationId};
use permit_display::line;
use permit_engine::learn::{Ask, Fate, Lesson};
use permit_engine::{Error, Memory};
use permit_kernel::PaneStatus;
use permit_kernel::limits::BLOCK_BYTES;
use permit_models::Error as ModelError;
use serde_json::{Value, json};
use std::path::PathBuf;

/// The conversations that are looked at when none is named.
const LATEST: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  permit learn                          from the latest 20 conversations
  permit learn --file episode.txt       from another agent's transcript
  permit learn --task 'MMS fails'       review what others have learned about that")]
pub struct Learn {
    /// As `permit chat --list` names them
    #[arg(value_name = "CONVERSATION")]
    conversations: Vec<ConversationId>,
    /// Learn from this transcript instead; - is standard input
    #[arg(long, value_name = "PATH", conflicts_with = "conversations")]
    file: Option<PathBuf>,
    /// Review the community's candidates that match this task, within the day's budget
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["conversations", "file"], allow_hyphen_values = true)]
    task: Option<String>,
}

pub fn run(context: &Context, Learn { conversations, file, task }: Learn) -> Result {
    let (memory, output) = (context.memory()?, context.output);
    if let Some(task) = task {
        return review_for(context, &memory, &task);
    }
    match file {
        Some(path) => {
            let text = permit_base::text::read(&path, BLOCK_BYTES as u64 >> 20)?;
            let about = permit_base::text::name(&path);
            progress::during("Reading", |_| {
                block_on(async { Ok(memory.distil_text(&text, &about).await?) })
            })?;
        }
        None if conversations.is_empty() => {
            distil(&memory, &since(&memory, 0)?)?;
            if Conversation::list(&memory, LATEST + 1)?.len() > LATEST {
                tell(&format!(
                    "Only the latest {LATEST} conversations were read. Name older ones."
                ));
            }
        }
        None => distil(&memory, &conversations)?,
    }
    let lessons = asking(context, &memory, true, async |ask| memory.learn(ask).await)?;
    let is_queued = |it: &&Lesson| matches!(it.fate, Fate::Waiting(_) | Fate::Delayed(_));
    let unlisted =
        memory.queued_lessons()?.saturating_sub(lessons.iter().filter(is_queued).count());
    if unlisted > 0 {
        let unlisted = counted(unlisted, "more lesson");
        tell(&format!("{unlisted} will follow: answer these, and run `permit learn` again."));
    }
    let nothing = match memory.config().models.reader {
        Some(_) => "There is nothing new to learn.",
        None => {
            "There is nothing new to learn. With no [models.reader], only notes and lines that are \
             worded as advice in English count: \"When…\", \"If…\", \"Never…\"."
        }
    };
    output.list(&lessons, as_json, |lesson| in_words(output, lesson), nothing)
}

/// It reports on standard error, and its failure is not the conversation's.
pub fn after_conversation(context: &Context, memory: &Memory, start_ms: u64, may_ask: bool) {
    let learn = || -> Result {
        distil(memory, &since(memory, start_ms)?)?;
        let lessons = asking(context, memory, may_ask, async |ask| memory.learn(ask).await)?;
        lessons
            .iter()
            .for_each(|lesson| tell(&format!("Lesson {}: {}.", lesson.note, fate(&lesson.fate).1)));
        Ok(())
    };
    if memory.config().learn.after_conversation
        && let Err(failure) = learn()
    {
        tell("warning: nothing more was learned, and `permit learn` tries again.");
        failure.report();
    }
}

fn since(memory: &Memory, start_ms: u64) -> Result<Vec<ConversationId>> {
    let mut all = Conversation::list(memory, usize::MAX)?;
    all.retain(|summary| summary.time_ms >= start_ms);
    all.sort_by_key(|summary| summary.time_ms);
    Ok(all.iter().rev().take(LATEST).rev().map(|summary| summary.id).collect())
}

fn distil(memory: &Memory, conversations: &[ConversationId]) -> Result {
    progress::during("Reading", |progress| {
        block_on(async {
            for (done, id) in (0..).zip(conversations) {
                progress(done, conversations.len() as u64);
                match memory.distil(&Conversation::experience(memory, *id)?).await {
                    Err(Error::Model(
                        error @ (ModelError::Malformed(_) | ModelError::ContextFull),
                    )) => {
                        tell(&format!(
                            "warning: {id} is left for next time: {}",
                            line(&error.to_string())
                        ));
                    }
                    distilled => distilled?,
                }
            }
            Ok(())
        })
    })
}

fn review_for(context: &Context, memory: &Memory, task: &str) -> Result {
    memory.community()?.ok_or(permit_member::Error::NotAMember)?;
    let reviewed = asking(context, memory, true, async |ask| memory.review_for(task, ask).await)?;
    let is_accepted =
        |status: &&PaneStatus| status.decision.as_ref().is_some_and(|it| it.answer.accepts_all());
    let accepted = reviewed.iter().filter(is_accepted).count();
    let open =
        Vec::from_iter(reviewed.iter().filter(|it| it.is_open()).map(|it| it.pane.id.to_string()));
    context.output.result(
        || json!({"reviewed": reviewed.len(), "accepted": accepted, "open": open}),
        || {
            format!(
                "{}: {accepted} accepted, {} waiting in `permit review`.",
                counted(reviewed.len(), "candidate"),
                open.len()
            )
        },
    )
}

/// Does `work` between two syncs. With nobody at a terminal, panes stay open for `permit review`.
fn asking<T>(
    context: &Context,
    memory: &Memory,
    may_ask: bool,
    work: impl AsyncFnOnce(Ask<'_>) -> permit_engine::Result<T>,
) -> Result<T> {
    sync_if_member(memory);
    let (is_here, mut failure) =
        (may_ask && !context.output.json && Terminal::open().is_some(), None);
    let mut ask = |status: &PaneStatus| {
        !is_here
            || review::offer(context, memory, status)
                .map_err(|it| failure = Some(it))
                .unwrap_or(false)
    };
    let done = block_on(async { Ok(work(&mut ask).await?) });
    sync_if_member(memory);
    failure.map_or(done, Err)
}

fn fate(fate: &Fate) -> (&'static str, String) {
    match fate {
        Fate::Waiting(pane) => {
            ("waiting", format!("answer pane {pane} in `permit review`, then run `permit learn`"))
        }
        Fate::Delayed(cause) => ("delayed", format!("not published yet, since {}", line(cause))),
        Fate::Declined => ("declined", "not confirmed".into()),
        Fate::Kept(unfit) => ("kept", format!("kept at home, since {unfit}")),
        Fate::Published => ("published", "published".into()),
    }
}

fn as_json(lesson: &Lesson) -> Value {
    let (fate, detail) = fate(&lesson.fate);
    json!({"note": lesson.note.to_string(), "text": lesson.text, "fate": fate, "detail": detail})
}

fn in_words(output: Output, lesson: &Lesson) -> String {
    let heading = output.paint(DIM, &format!("{}: {}", lesson.note, fate(&lesson.fate).1));
    lines([heading, format!("│ {}", line(&lesson.text))])
}
