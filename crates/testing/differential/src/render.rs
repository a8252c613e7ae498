//! The JSON form of a step. `proofs/Driver/Render.lean` writes the same text.

use crate::input::JobForm;
use permit_kernel::{
    Arguments, BlockRef, Call, Change, Content, Datum, Entry, GrantId, Handle, Job, Next, Notice,
    Pane, PaneId, Payload, Permit, Policy, Query, ReadableId, Reading, Refusal, Reply, UntrustedId,
};
use serde::Serialize;

#[derive(Serialize)]
pub struct ChangeForm<'a> {
    entry: &'a Entry,
    transcript: bool,
    parents: &'a [BlockRef],
    #[serde(with = "ContentForm")]
    content: &'a Content,
}

impl<'a> From<&'a Change> for ChangeForm<'a> {
    fn from(Change { entry, parents, content }: &'a Change) -> Self {
        Self { entry, transcript: entry.is_transcript(), parents, content }
    }
}

#[derive(Serialize)]
#[serde(remote = "Content", rename_all = "snake_case")]
enum ContentForm {
    None,
    Readable(Datum),
    Untrusted(#[serde(with = "PayloadForm")] Payload),
    Calls(Vec<Arguments>),
    Pane(Box<Pane>),
    Preview(String),
    Notice(Notice),
    Policy(Box<Policy>),
}

#[derive(Serialize)]
#[serde(remote = "Payload")]
struct PayloadForm {
    datum: Datum,
    extra: Option<String>,
    about: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NextForm {
    Done,
    Reply(Reply),
    Read {
        handle: Handle,
        query: Query,
    },
    Run {
        #[serde(with = "JobForm")]
        job: Job,
        calls: Vec<CallForm>,
    },
    Wait(PaneId),
    Stored(ReadableId),
    Refused(#[serde(with = "RefusalForm")] Refusal),
}

impl From<Next> for NextForm {
    fn from(next: Next) -> Self {
        match next {
            Next::Done => Self::Done,
            Next::Reply(reply) => Self::Reply(reply),
            Next::Read(Reading { handle, query }) => Self::Read { handle, query },
            Next::Run(Permit { job, calls }) => {
                Self::Run { job, calls: calls.into_iter().map(CallForm::from).collect() }
            }
            Next::Wait(pane) => Self::Wait(pane),
            Next::Stored(id) => Self::Stored(id),
            Next::Refused(refusal) => Self::Refused(refusal),
        }
    }
}

#[derive(Serialize)]
pub struct CallForm {
    server: String,
    name: String,
    about: String,
    arguments: Arguments,
}

impl From<Call> for CallForm {
    fn from(call: Call) -> Self {
        let server = call.server().to_owned();
        let name = call.name().to_owned();
        Self { server, name, about: call.about(), arguments: call.into_arguments() }
    }
}

#[derive(Serialize)]
#[serde(remote = "Refusal", rename_all = "snake_case")]
enum RefusalForm {
    EmptyText,
    TextTooLarge,
    NoSuchBlock(ReadableId),
    Lapsed(ReadableId),
    Forgotten(ReadableId),
    NotTyped(ReadableId),
    NotConfirmed(ReadableId),
    NoSuchNote(UntrustedId),
    ReviewSize,
    TooMuchPinned,
    TooManyPanes,
    NotOpen(PaneId),
    WrongDigest(PaneId),
    OnlyDismiss(PaneId),
    WrongAnswer(PaneId),
    WrongDecider(PaneId),
    NotRunning(Handle),
    WrongGrant(PaneId),
    TooManyGrants,
    NoSuchGrant(GrantId),
}
