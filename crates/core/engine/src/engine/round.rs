//! The calls that a client's model makes at once.
//!
//! The client gets them in one response, and may hang up before it. So no call is logged as started,
//! and no acceptance is spent, until the round has nothing left to wait for.

use super::{Begun, Engine, POLL, Stage, Ticket};
use crate::{Dispatch, Error, Result, deciders};
use futures::future::try_join_all;
use permit_kernel::{Arguments, Event, Next, Operation};
use std::future::ready;
use std::sync::Arc;
use tokio::time::{Instant, sleep};

enum Standing {
    Done(Dispatch),
    /// Nothing stands in its way. It has not been stepped yet.
    Clear {
        tool: String,
        arguments: Arguments,
    },
    Asking {
        ticket: Ticket,
        is_new: bool,
    },
}

impl Engine {
    pub(crate) async fn dispatch_all(
        &self,
        calls: Vec<(String, Arguments)>,
    ) -> Result<Vec<Dispatch>> {
        let mut round = Vec::new();
        for (tool, arguments) in calls {
            round.push(self.stand(tool, arguments).await?);
        }
        try_join_all(round.iter().map(|standing| self.await_decision(standing))).await?;
        let mut dispatches = Vec::new();
        for standing in round {
            let begun = match standing {
                Standing::Done(dispatch) => Begun::Done(dispatch),
                Standing::Clear { tool, arguments } => self.start(&tool, arguments).await?,
                Standing::Asking { ticket, .. } => Begun::Asking(ticket),
            };
            dispatches.push(match begun {
                Begun::Done(dispatch) => dispatch,
                // An equal call may have spent the pane, and its result cannot come before we answer.
                Begun::Asking(ticket) => {
                    self.wait(Ticket { deadline: Instant::now(), ..ticket }, ready(())).await?
                }
            });
        }
        Ok(dispatches)
    }

    /// Performs a memory operation, or opens a pane, but hands nothing over.
    async fn stand(&self, tool: String, arguments: Arguments) -> Result<Standing> {
        self.memory.follow_settings()?;
        let operation = match Operation::parse(&tool, arguments.clone()) {
            Ok(operation) => operation,
            Err(reply) => return Ok(Standing::Done(Dispatch::Reply(reply))),
        };
        if let Some(Next::Reply(reply)) = self.memory.try_reading(&operation)? {
            return Ok(Standing::Done(Dispatch::Reply(reply)));
        }
        if self.memory.would_run(&operation)? {
            return Ok(Standing::Clear { tool, arguments });
        }
        Ok(match self.advance(Event::Agent(operation)).await? {
            Stage::Done(dispatch) => Standing::Done(dispatch),
            Stage::Waiting { pane, is_new } => {
                let status = Arc::new(self.memory.pane(pane)?.ok_or(Error::Interrupted)?);
                let wait = self.memory.config().gate.wait;
                let ticket = Ticket { status, wait, deadline: Instant::now() + wait };
                Standing::Asking { ticket, is_new }
            }
        })
    }

    async fn await_decision(&self, standing: &Standing) -> Result<()> {
        let Standing::Asking { ticket, is_new } = standing else { return Ok(()) };
        self.consult(ticket, *is_new).await?;
        let pane = ticket.status.pane.id;
        while Instant::now() < ticket.deadline && deciders::is_open(&self.memory, pane)? {
            sleep(POLL).await;
        }
        Ok(())
    }
}
