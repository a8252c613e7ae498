//! The thread that owns the sequencer. Writes that wait together share one commit.

use crate::{Error, LockedLog, Result, Sequencer};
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

/// A result whose error is shared, since one failure of the database fails all who waited.
pub(crate) type SharedResult<T> = std::result::Result<T, Arc<Error>>;

/// Sends a writer its result. It is called once the outcome of the commit is known.
type Reply = Box<dyn FnOnce(SharedResult<()>) + Send>;

type ReadJob = Box<dyn FnOnce(SharedResult<&mut Sequencer>) + Send>;
/// A write, which gives its reply. An error beside that undoes the whole batch.
type WriteJob = Box<dyn FnOnce(SharedResult<&mut LockedLog<'_>>) -> (Reply, Result<()>) + Send>;

enum Job {
    Read(ReadJob),
    Write(WriteJob),
}

/// The queue by which async code gives work to that thread.
#[derive(Clone)]
pub(crate) struct WorkerHandle(SyncSender<Job>);

impl WorkerHandle {
    /// Starts the thread, which ends with the last clone of the handle.
    pub fn spawn(sequencer: Sequencer) -> Self {
        let (jobs, queue) = sync_channel(QUEUE);
        std::thread::spawn(move || {
            Worker { sequencer, up_since_ms: now_ms(), last_error: None }.run(&queue)
        });
        Self(jobs)
    }

    /// `work` sees all that was committed before this call.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Sequencer) -> Result<T> + Send + 'static,
    ) -> SharedResult<T> {
        let (sender, receiver) = oneshot::channel();
        self.submit(
            Job::Read(Box::new(|sequencer| {
                drop(sender.send(sequencer.and_then(|it| Ok(work(it)?))))
            })),
            receiver,
        )
        .await
    }

    /// It answers only after the commit. What `work` appended before a refusal stays.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut LockedLog<'_>) -> Result<T> + Send + 'static,
    ) -> SharedResult<T> {
        let (sender, receiver) = oneshot::channel();
        let job = Job::Write(Box::new(|log| {
            let (answer, batch_result) = match log.map(work) {
                Ok(Err(error)) if error.refusal().is_none() => {
                    (Err(Error::Stopped.into()), Err(error))
                }
                result => (result.and_then(|result| Ok(result?)), Ok(())),
            };
            (
                Box::new(|committed: SharedResult<()>| drop(sender.send(committed.and(answer)))),
                batch_result,
            )
        }));
        self.submit(job, receiver).await
    }

    async fn submit<T>(
        &self,
        job: Job,
        receiver: oneshot::Receiver<SharedResult<T>>,
    ) -> SharedResult<T> {
        self.0
            .try_send(job)
            .map_err(|_| Error::Database("too many requests wait for it".into()))?;
        receiver.await.map_err(|_| Error::Stopped)?
    }
}

struct Worker {
    sequencer: Sequencer,
    up_since_ms: u64,
    /// The last failure, so that it is reported once.
    last_error: Option<String>,
}

impl Worker {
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
        let mut reads = Vec::new();
        let mut writes = Vec::new();
        let mut replies = Vec::new();
        for job in jobs {
            match job {
                Job::Read(read) => reads.push(read),
                Job::Write(write) => writes.push(write),
            }
        }
        let is_due = now_ms() >= self.boundary_ms();
        let mut writes = writes.into_iter();
        let result = if writes.len() == 0 && !is_due {
            self.sequencer.current().map(drop)
        } else {
            self.sequencer.append(now_ms(), |log| {
                for write in writes.by_ref() {
                    let (reply, batch_result) = write(Ok(log));
                    replies.push(reply);
                    batch_result?;
                }
                if is_due { log.end_epoch_if_due() } else { Ok(()) }
            })
        };
        let result = result.map_err(Arc::new);
        self.report(result.as_ref().err());
        if let Err(error) = &result {
            replies.extend(writes.map(|write| write(Err(error.clone())).0));
        }
        replies.into_iter().for_each(|reply| reply(result.clone()));
        reads.into_iter().for_each(|read| read(result.clone().map(|()| &mut self.sequencer)));
    }

    fn report(&mut self, error: Option<&Arc<Error>>) {
        let message = error.map(|error| format!("error: {error}\nhint: {}", error.hint()));
        if let Some(words) = message.as_ref().filter(|_| message != self.last_error) {
            let _ = writeln!(std::io::stderr(), "{words}");
        }
        if message.is_some() || self.last_error.is_some() {
            self.up_since_ms = now_ms();
        }
        self.last_error = message;
    }
}
