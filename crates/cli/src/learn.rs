//! `permit learn`, and the same step at the end of a conversation.

use crate::community::sync_if_member;
use crate::context::{Context, block_on};
use crate::error::Result;
use crate::output::{counted, tell};
use crate::terminal::Terminal;
use crate::{progress, review};
use permit_chat::{Conversation, ConversationId, Transcript};
use permit_display::line;
use permit_kernel::PaneStatus;
use permit_kernel::limits::BLOCK_BYTES;
use permit_models::Error as ModelError;
use permit_owner::learn::{Ask, Experience, Lesson};
use permit_owner::{Owner, Report};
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
    let (owner, output) = (context.owner()?, context.output);
    if let Some(task) = task {
        owner.community()?.ok_or(permit_member::Error::NotAMember)?;
        let reviewed =
            asking(context, &owner, true, async |ask| owner.review_for(&task, ask).await)?;
        return output.report(&reviewed);
    }
    match file {
        Some(path) => {
            let text = permit_base::text::read(&path, BLOCK_BYTES as u64 >> 20)?;
            let about = permit_base::text::name(&path);
            progress::during("Reading", |_| {
                block_on(async { Ok(owner.distil_text(&text, &about).await?) })
            })?;
        }
        None if conversations.is_empty() => {
            distil(&owner, &since(&owner, 0)?)?;
            if Conversation::list(&owner.agent().memos(), LATEST + 1)?.len() > LATEST {
                tell(&format!(
                    "Only the latest {LATEST} conversations were read. Name older ones."
                ));
            }
        }
        None => distil(&owner, &conversations)?,
    }
    let learned = asking(context, &owner, true, async |ask| owner.learn(ask).await)?;
    if learned.unlisted > 0 {
        let unlisted = counted(learned.unlisted, "more lesson");
        tell(&format!("{unlisted} will follow: answer these, and run `permit learn` again."));
    }
    output.items(&learned.lessons, &Report::from(&learned).headline)
}

/// It reports on standard error, and its failure is not the conversation's.
pub fn after_conversation(context: &Context, owner: &Owner, start_ms: u64, may_ask: bool) {
    let learn = || -> Result {
        distil(owner, &since(owner, start_ms)?)?;
        let learned = asking(context, owner, may_ask, async |ask| owner.learn(ask).await)?;
        for Lesson { note, fate, .. } in learned.lessons {
            tell(&line(&format!("Lesson {note}: {fate}.")));
        }
        Ok(())
    };
    if owner.config().learn.after_conversation
        && let Err(error) = learn()
    {
        tell("warning: nothing more was learned, and `permit learn` tries again.");
        error.report();
    }
}

fn since(owner: &Owner, start_ms: u64) -> Result<Vec<ConversationId>> {
    let mut all = Conversation::list(&owner.agent().memos(), usize::MAX)?;
    all.retain(|summary| summary.time_ms >= start_ms);
    all.sort_by_key(|summary| summary.time_ms);
    Ok(all.iter().rev().take(LATEST).rev().map(|summary| summary.id).collect())
}

fn distil(owner: &Owner, conversations: &[ConversationId]) -> Result {
    progress::during("Reading", |progress| {
        block_on(async {
            for (done, id) in (0..).zip(conversations) {
                progress(done, conversations.len() as u64);
                match owner.distil(&experience(owner, *id)?).await {
                    Err(permit_owner::Error::Engine(permit_engine::Error::Model(
                        error @ (ModelError::Malformed(_) | ModelError::ContextFull),
                    ))) => {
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

/// What has been said in a conversation since it was last learned from.
fn experience(owner: &Owner, id: ConversationId) -> Result<Experience> {
    let name = id.to_string();
    let start = owner.distilled_until(&name)?;
    let Transcript { end, text, handles } =
        Conversation::transcript(&owner.agent().memos(), id, start)?;
    Ok(Experience { name, end, transcript: text, handles })
}

/// Does `work` between two syncs. With nobody at a terminal, panes stay open for `permit review`.
fn asking<T>(
    context: &Context,
    owner: &Owner,
    may_ask: bool,
    work: impl AsyncFnOnce(Ask<'_>) -> permit_owner::Result<T>,
) -> Result<T> {
    sync_if_member(owner);
    let (is_here, mut error) =
        (may_ask && !context.output.json && Terminal::open().is_some(), None);
    let mut ask = |status: &PaneStatus| {
        !is_here
            || review::offer(context, owner, status).map_err(|it| error = Some(it)).unwrap_or(false)
    };
    let done = block_on(async { Ok(work(&mut ask).await?) });
    sync_if_member(owner);
    error.map_or(done, Err)
}
