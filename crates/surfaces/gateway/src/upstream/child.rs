//! A server that runs as our child, on its standard input and output.

use super::secrets::Secrets;
use crate::wire::{Reader, Writer, from_server};
use permit_engine::inherited_environment;
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::child_process::process_wrap::tokio::{self as wrap, ChildWrapper};
use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

/// The time to exit once its input is closed, and again once it is asked to terminate.
const GRACE: Duration = Duration::from_millis(700);
/// More is kept than is quoted, so that a secret is hidden before anything cuts it in two.
const KEPT_BYTES: usize = 16 << 10;
const QUOTED_CHARS: usize = 250;
/// Past this many unwritten messages, the child's own requests go unanswered.
const BACKLOG: usize = 1024;

/// A server's process. Dropping it kills the process and all that it started.
pub(super) struct Child {
    /// Cancelled as soon as a pipe closes, so that no later call is lost in it.
    pub broken: CancellationToken,
    process: Box<dyn ChildWrapper>,
    stderr_tail: AbortOnDropHandle<Vec<u8>>,
    is_killed: bool,
}

impl Child {
    pub fn spawn(
        program: &str,
        args: &[String],
        env: &BTreeMap<String, String>,
        cwd: Option<&Path>,
    ) -> io::Result<(Self, Pipes)> {
        let mut command = Command::new(program);
        command.args(args).env_clear().envs(inherited_environment()).envs(env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(cwd) = cwd {
            if !cwd.is_dir() {
                return Err(io::Error::other(format!("{} is not a folder", cwd.display())));
            }
            command.current_dir(cwd);
        }
        let mut command = wrap::CommandWrap::from(command);
        // Launchers such as npx start the real server as a child of their own.
        #[cfg(unix)]
        command.wrap(wrap::ProcessGroup::leader());
        let mut process = command.spawn()?;
        let (Some(input), Some(output), Some(errors)) =
            (process.stdin().take(), process.stdout().take(), process.stderr().take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let stderr_tail = AbortOnDropHandle::new(tokio::spawn(tail(errors)));
        let reader = Reader::new(output);
        let writer = Writer::new(input);
        let broken = CancellationToken::new();
        let pipes = Pipes { reader, writer, broken: broken.clone() };
        Ok((Self { broken, process, stderr_tail, is_killed: false }, pipes))
    }

    /// Stops the child, whose pipes should be closed by now, and says how it ended.
    pub async fn stop(mut self, secrets: &Secrets) -> String {
        let status = self.exit().await;
        #[cfg(unix)]
        if status.is_none() {
            const SIGTERM: i32 = 15;
            let _ = self.process.signal(SIGTERM);
            self.exit().await;
        }
        self.kill();
        let ending = status.map_or("it had to be stopped".into(), |status| status.to_string());
        let written = timeout(GRACE, &mut self.stderr_tail).await.ok().and_then(Result::ok);
        let written = secrets.hide(String::from_utf8_lossy(&written.unwrap_or_default()).trim());
        match written.chars().count().checked_sub(QUOTED_CHARS) {
            _ if written.is_empty() => ending,
            None | Some(0) => format!("{ending}; it wrote: {written}"),
            Some(cut) => {
                format!("{ending}; it wrote: …{}", written.chars().skip(cut).collect::<String>())
            }
        }
    }

    async fn exit(&mut self) -> Option<ExitStatus> {
        timeout(GRACE, self.process.inner_mut().wait()).await.ok()?.ok()
    }

    /// Only once, since the number of a group that is gone may be given to another.
    fn kill(&mut self) {
        if !std::mem::replace(&mut self.is_killed, true) {
            let _ = self.process.start_kill();
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Reads all of standard error, so that the child never blocks on it, and keeps the end.
async fn tail(mut errors: ChildStderr) -> Vec<u8> {
    let mut kept = Vec::with_capacity(2 * KEPT_BYTES);
    while errors.read_buf(&mut kept).await.is_ok_and(|bytes| bytes > 0) {
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
    }
    kept
}

/// A child's standard input and output, as rmcp's transport.
pub(super) struct Pipes {
    reader: Reader<ChildStdout>,
    writer: Writer<ChildStdin>,
    broken: CancellationToken,
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let sent = self.writer.send(&message);
        let broken = self.broken.clone();
        async move { sent.await.inspect_err(|_| broken.cancel()) }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        while let Some(line) = self.reader.next(from_server).await {
            match line {
                Ok(JsonRpcMessage::Request(_)) if self.writer.backlog() > BACKLOG => {}
                Ok(message) => return Some(message),
                // Many servers print banners and logs among their messages.
                Err(unreadable) => {
                    if let Some(error) = unreadable.stand_in() {
                        return Some(error);
                    }
                }
            }
            tokio::task::coop::consume_budget().await;
        }
        self.broken.cancel();
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
