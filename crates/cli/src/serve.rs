//! `permit mcp` and `permit serve`.

use crate::context::{Context, block_on};
use crate::failure::{Failure, Result};
use crate::output::tell;
use permit_engine::Memory;
use std::io::{self, IsTerminal};
use tokio::net::TcpListener;
use tokio::signal::unix::{Signal, SignalKind, signal};

pub fn stdio(context: &Context) -> Result {
    let memory = Memory::open(&context.home()?, "mcp")?;
    if io::stdin().is_terminal() {
        tell("Waiting for MCP messages. A host runs this command: `permit init` shows how.");
    }
    block_on(async {
        let mut signals = Signals::new()?;
        // Dropping the gateway ends the servers that it started; dying of the signal would not.
        tokio::select! {
            served = permit_gateway::serve_stdio(memory) => Ok(served?),
            () = signals.next() => Ok(()),
        }
    })
}

pub fn http(context: &Context, address: &str) -> Result {
    let memory = Memory::open(&context.home()?, "serve")?;
    let cannot_listen = |error: io::Error| {
        Failure::new(
            format!("cannot listen on {address}: {error}"),
            "Give --listen an address and a free port, such as 127.0.0.1:7437. Port 0 picks one.",
        )
    };
    block_on(async {
        // Whoever reads the address below may signal us at once.
        let (mut first, mut both) = (Signals::new()?, Signals::new()?);
        let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
        let bound = listener.local_addr().map_err(cannot_listen)?;
        tell(&format!("Listening on http://{bound}/mcp"));
        let proxy = &memory.config().proxy;
        if proxy.openai_url.is_some() {
            tell(&format!("Base URL for OpenAI's SDKs: http://{bound}/v1"));
        }
        if proxy.anthropic_url.is_some() {
            tell(&format!("Base URL for Anthropic's SDKs: http://{bound}"));
        }
        tell("Agents need the token that `permit token` prints. Answer them in `permit review`.");
        if !bound.ip().is_loopback() {
            tell("warning: this is not a loopback address, and the traffic is not encrypted.");
        }
        let stop = async move { first.next().await };
        let impatience = async {
            both.next().await;
            tell("Stopping once the calls under way are recorded. Signal again to stop at once.");
            both.next().await;
        };
        tokio::select! {
            served = permit_gateway::serve_http(memory, listener, stop) => Ok(served?),
            () = impatience => Err(Failure::new(
                "stopped before the calls under way were recorded",
                "After the next start, `permit log` shows those whose outcome is unknown.",
            )),
        }
    })
}

/// SIGINT and SIGTERM.
pub struct Signals(Signal, Signal);

impl Signals {
    pub fn new() -> Result<Self> {
        let watch = |kind| {
            signal(kind).map_err(|error| {
                let cause = format!("cannot handle signals: {error}");
                Failure::new(cause, "Check this user's limit on open files.")
            })
        };
        Ok(Self(watch(SignalKind::interrupt())?, watch(SignalKind::terminate())?))
    }

    async fn next(&mut self) {
        self.next_is_termination().await;
    }

    pub async fn next_is_termination(&mut self) -> bool {
        tokio::select! { _ = self.0.recv() => false, _ = self.1.recv() => true }
    }
}
