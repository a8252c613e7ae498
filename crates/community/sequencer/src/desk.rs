//! The thread that owns the sequencer. Writes that wait together share one commit.

use crate::{Appending, Error, Result, Sequencer};
use permit_base::now_ms;
use std::io::Write;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;
use tokio::sync::oneshot;

/// Requests past this many are turned away.
const QUEUE: usize = 8192;
const BATCH: usize = 512;
const IDLE_MS: u64 = 1000;
/// After a start or an outage, members get an epoch, or this long, to send what they could not.
const GRACE_MS: u64 = 60_000;

/// One failure of the database fails all who waited.
pub(crate) type Answer<T> = std::result::Result<T, Arc<Error>>;

/// It is called once the outcome of the commit is known.
type Reply = Box<dyn FnOnce(Answer<()>) + Send>;

type Reading = Box<dyn FnOnce(Answer<&mut Sequencer>) + Send>;
/// An error beside its reply undoes the whole batch.
type Writing = Box<dyn FnOnce(Answer<&mut Appending<'_>>) -> (Reply, Result<()>) + Send>;

enum Job {
    Read(Reading),
    Write(Writing),
}

#[derive(Clone)]
pub(crate) struct Desk(SyncSender<Job>);

impl Desk {
    /// The thread ends with the last clone.
    pub fn open(sequencer: Sequencer) -> Self {
        let (jobs, queue) = sync_channel(QUEUE);
        std::thread::spawn(move || {
            Clerk { sequencer, up_since_ms: now_ms(), trouble: None }.run(&queue)
        });
        Self(jobs)
    }

    /// `work` sees all that was committed before this call.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Sequencer) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let (tell, told) = oneshot::channel();
        self.hand_in(
            Job::Read(Box::new(|sequencer| {
                drop(tell.send(sequencer.and_then(|it| Ok(work(it)?))))
            })),
            told,
        )
        .await
    }

    /// It answers only after the commit. What `work` appended before a refusal stays.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Appending<'_>) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let (tell, told) = oneshot::channel();
        let job = Job::Write(Box::new(|log| {
            let (answer, soundness) = match log.map(work) {
                Ok(Err(error)) if error.refusal().is_none() => {
                    (Err(Error::Stopped.into()), Err(error))
                }
                worked => (worked.and_then(|result| Ok(result?)), Ok(())),
            };
            (Box::new(|committed: Answer<()>| drop(tell.send(committed.and(answer)))), soundness)
        }));
        self.hand_in(job, told).await
    }

    async fn hand_in<T>(&self, job: Job, told: oneshot::Receiver<Answer<T>>) -> Answer<T> {
        self.0
            .try_send(job)
            .map_err(|_| Error::Database("too many requests wait for it".into()))?;
        told.await.map_err(|_| Error::Stopped)?
    }
}

struct Clerk {
    sequencer: Sequencer,
    up_since_ms: u64,
    /// The last failure, so that it is reported once.
    trouble: Option<String>,
}

impl Clerk {
    fn run(mut self, queue: &Receiver<Job>) {
        loop {
            let wait = self.boundary_ms().saturating_sub(now_ms()).clamp(1, IDLE_MS);
            let first = match queue.recv_timeout(Duration::from_millis(wait)) {
                Err(RecvTimeoutError::Disconnected) => return,
                received => received.ok(),
            };
            let jobs = Vec::from_iter(first.into_iter().chain(queue.try_iter().take(BATCH)));
            if !jobs.is_empty() || now_ms() >= self.boundary_ms() {
                self.work(jobs);
            }
        }
    }

    fn boundary_ms(&self) -> u64 {
        let (start, end) = self.sequencer.replica().epoch_span_ms();
        end.max(self.up_since_ms + GRACE_MS.min(end - start))
    }

    fn work(&mut self, jobs: Vec<Job>) {
        let (mut reads, mut writes, mut replies) = (Vec::new(), Vec::new(), Vec::new());
        for job in jobs {
            match job {
                Job::Read(read) => reads.push(read),
                Job::Write(write) => writes.push(write),
            }
        }
        let (is_due, mut writes) = (now_ms() >= self.boundary_ms(), writes.into_iter());
        let worked = if writes.len() == 0 && !is_due {
            self.sequencer.current().map(drop)
        } else {
            self.sequencer.append(now_ms(), |log| {
                for write in writes.by_ref() {
                    let (reply, soundness) = write(Ok(log));
                    replies.push(reply);
                    soundness?;
                }
                if is_due { log.end_epoch_if_due() } else { Ok(()) }
            })
        };
        let worked = worked.map_err(Arc::new);
        self.note(worked.as_ref().err());
        if let Err(error) = &worked {
            replies.extend(writes.map(|write| write(Err(error.clone())).0));
        }
        replies.into_iter().for_each(|reply| reply(worked.clone()));
        reads.into_iter().for_each(|read| read(worked.clone().map(|()| &mut self.sequencer)));
    }

    fn note(&mut self, error: Option<&Arc<Error>>) {
        let trouble = error.map(|error| format!("error: {error}\nhint: {}", error.hint()));
        if let Some(words) = trouble.as_ref().filter(|_| trouble != self.trouble) {
            let _ = writeln!(std::io::stderr(), "{words}");
        }
        if trouble.is_some() || self.trouble.is_some() {
            self.up_since_ms = now_ms();
        }
        self.trouble = trouble;
    }
}
