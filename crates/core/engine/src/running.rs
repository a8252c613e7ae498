//! Runs what the kernel permitted, and files what comes of it.

use crate::engine::blocking;
use crate::{Error, Memory, Result, reading};
use futures::future::BoxFuture;
use permit_kernel::limits::MESSAGE_BYTES;
use permit_kernel::{Call, Event, Next, Outcome, Permit, Reading, Reply, ToolResult};

/// Whatever runs the tools. Only the kernel can make the [`Call`] that it takes.
pub trait Tools: Send + Sync + 'static {
    /// It must never send a call twice. A failure is a result like any other.
    fn run(&self, call: Call) -> BoxFuture<'_, ToolResult>;
}

pub(crate) async fn run_calls(memory: &Memory, tools: &dyn Tools, permit: Permit) -> Result<Reply> {
    let Permit { job, calls } = permit;
    let synced = blocking(|| memory.sync_checkpoint());
    let (mut results, mut room) = (Vec::new(), MESSAGE_BYTES);
    for call in calls {
        let about = call.about();
        let mut result = match &synced {
            Ok(()) => tools.run(call).await,
            Err(error) => ToolResult::lost(Outcome::Failed, format!("it was not sent: {error}")),
        };
        if job.batch {
            result = within(&mut room, result);
        }
        results.push(ToolResult { about, ..result });
    }
    let outcomes: Vec<_> = results.iter().map(|result| result.outcome).collect();
    let returned = Event::Returned { job: job.clone(), results };
    let filed = file(memory, returned, |trouble| {
        let lost = |outcome| ToolResult::lost(outcome, trouble.clone());
        Event::Returned { job, results: outcomes.into_iter().map(lost).collect() }
    });
    match synced {
        Ok(()) => filed.map_err(|error| Error::Unrecorded(error.into())),
        Err(error) => Err(error),
    }
}

pub(crate) async fn run_reader(
    memory: &Memory,
    other: Option<reading::Reader>,
    reading: Reading,
) -> Result<Reply> {
    let Reading { handle, query } = reading;
    let (reader, asked) = (memory.clone(), query.clone());
    let finding = tokio::task::spawn_blocking(move || reading::find(&reader, other, &asked)).await;
    let finding = finding.unwrap_or_else(|_| Err("the reader broke down".into()));
    let answered = Event::Answered { handle, query: query.clone(), finding };
    file(memory, answered, |trouble| Event::Answered { handle, query, finding: Err(trouble) })
}

/// If the content cannot be stored, the agent still gets its handle: an error that came only with
/// large content would tell it the size.
fn file(memory: &Memory, event: Event, bare: impl FnOnce(String) -> Event) -> Result<Reply> {
    let filed =
        blocking(|| memory.submit(event).or_else(|error| memory.submit(bare(error.to_string()))));
    match filed? {
        Next::Reply(reply) => Ok(reply),
        _ => Err(Error::Interrupted),
    }
}

/// Keeps a long batch from filling memory with output that could not be stored anyway.
fn within(room: &mut usize, result: ToolResult) -> ToolResult {
    let others = result.structured.iter().chain(&result.parts).map(|value| value.to_string().len());
    let bytes = result.text.as_ref().map_or(0, String::len) + others.sum::<usize>();
    match room.checked_sub(bytes) {
        Some(left) => {
            *room = left;
            result
        }
        None => ToolResult::lost(result.outcome, "the batch's output is over the limit"),
    }
}
