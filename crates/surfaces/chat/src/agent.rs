//! One turn: ask the model, put its calls to the engine, and repeat until it answers.

use crate::history::result;
use crate::message::Sorted;
use crate::{Conversation, Error, Part, Result};
use permit_engine::{AgentTool, Catalog, Engine, Memory, Progress};
use permit_kernel::{PaneId, PaneStatus, Reply, Status};
use permit_models::{Completion, Message, Model, Request, Tool, ToolCall};
use std::num::NonZeroUsize;
use tokio_util::sync::CancellationToken;

const NOT_RUN: &str = "The turn was stopped before this call, so it did not run.";

/// The user's side of a turn. Nothing that it is told can come back to the model.
pub trait Surface: Send {
    fn tell(&mut self, event: Event<'_>);

    /// It is the person's turn. It may block, and records their answer with `Memory::decide`.
    fn ask(&mut self, pane: &PaneStatus) -> Asked;
}

/// Names and prose are the model's, and must be made inert before they are drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Event<'a> {
    /// A paste or a file is behind this handle.
    Stored {
        handle: &'a str,
        about: &'a str,
    },
    /// This many of the oldest turns no longer go to the model.
    Dropped {
        turns: usize,
    },
    /// The model is being asked.
    Thinking,
    /// A piece of what it says.
    Prose(&'a str),
    Calling {
        tool: &'a str,
    },
    /// The transcript may have a new preview or notice.
    Replied {
        tool: &'a str,
        reply: &'a Reply,
    },
    /// The agent was told that the pane has no answer yet.
    LeftOpen(PaneId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Asked {
    /// The person has had their say: a pane that is still open is `pending`.
    Here,
    /// Nobody is here, so wait `gate.wait` for an answer from another process.
    Elsewhere,
    /// End the turn, and run nothing more.
    Stop,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Answered,
    Stopped,
    OutOfSteps,
}

pub struct Agent {
    model: Model,
    max_steps: NonZeroUsize,
}

impl Agent {
    /// With `[models.agent]`, which one turn may ask `max_steps` times.
    pub fn new(memory: &Memory, max_steps: NonZeroUsize) -> Result<Self> {
        let config = memory.config().models.agent.as_ref().ok_or(Error::NoModel)?;
        Ok(Self { model: Model::new(config)?, max_steps })
    }

    pub fn model_name(&self) -> &str {
        self.model.name()
    }

    /// However it ends, a crash included, the conversation can go on. After `stop`, a call that
    /// has started still runs to its end and is logged.
    pub async fn turn(
        &self,
        engine: &Engine,
        conversation: &mut Conversation,
        parts: Vec<Part>,
        surface: &mut dyn Surface,
        stop: &CancellationToken,
    ) -> Result<Ending> {
        let engine = &engine.within(&conversation.typed);
        let mut turn = Turn { model: &self.model, engine, conversation, surface, stop };
        turn.open(parts).await?;
        for _ in 0..self.max_steps.get() {
            let Some(Completion { text, calls, .. }) = turn.think().await? else {
                return Ok(Ending::Stopped);
            };
            turn.conversation.append(Message::Assistant { text, calls: calls.clone() })?;
            if calls.is_empty() {
                return Ok(Ending::Answered);
            }
            if !turn.call_all(&calls).await? {
                return Ok(Ending::Stopped);
            }
        }
        Ok(Ending::OutOfSteps)
    }
}

struct Turn<'a> {
    model: &'a Model,
    engine: &'a Engine,
    conversation: &'a mut Conversation,
    surface: &'a mut dyn Surface,
    stop: &'a CancellationToken,
}

enum Called {
    Replied(Reply),
    /// Stopped at its pane.
    NotRun,
    /// Stopped at any point.
    Interrupted,
}

impl Turn<'_> {
    async fn open(&mut self, parts: Vec<Part>) -> Result<()> {
        let stored = |handle: &str, about: &str| self.surface.tell(Event::Stored { handle, about });
        let message = Sorted::new(self.engine.memory(), parts, stored)?;
        if self.engine.memory().config().learn.before_task {
            let mut ask = |pane: &PaneStatus| self.surface.ask(pane) != Asked::Stop;
            let reviewing = self.engine.memory().review_for(&message.typed, &mut ask);
            self.stop.run_until_cancelled(reviewing).await.transpose()?;
        }
        // What is recalled depends on what the history still quotes.
        self.fitted_request()?;
        let room = self.model.context_tokens() / 4;
        let entry = message.entry(self.engine, self.conversation, room).await?;
        self.conversation.begin_turn(&message.words, entry)
    }

    /// None if it was stopped.
    async fn think(&mut self) -> Result<Option<Completion>> {
        let too_long = Error::TooLong(self.model.context_tokens());
        // Some servers would cut a long prompt silently, and its instructions go first.
        while let Some(request) = self.fitted_request()? {
            self.surface.tell(Event::Thinking);
            let mut said = String::new();
            let mut on_text = |piece: &str| {
                said.push_str(piece);
                self.surface.tell(Event::Prose(piece));
            };
            let asking = self.model.stream(&request, &mut on_text);
            match self.stop.run_until_cancelled(asking).await {
                Some(Ok(completion)) => return Ok(Some(completion)),
                Some(Err(permit_models::Error::ContextFull)) => {
                    if !self.conversation.history.shorten() {
                        break;
                    }
                    self.surface.tell(Event::Dropped { turns: 1 });
                }
                unfinished => {
                    // The user has read it, and may say "go on".
                    if !said.trim().is_empty() {
                        let so_far = Message::Assistant { text: said, calls: Vec::new() };
                        self.conversation.append(so_far)?;
                    }
                    return Ok(unfinished.transpose()?);
                }
            }
        }
        Err(too_long)
    }

    /// Drops whole turns until it fits. None if the last one alone does not.
    fn fitted_request(&mut self) -> Result<Option<Request>> {
        let memory = self.engine.memory();
        let mut request = blank_request(memory.inline_catalog()?, memory.today());
        let mut fits = |messages| {
            request.messages = messages;
            self.model.likely_fits(&request)
        };
        let turns = self.conversation.history.shorten_until(&mut fits);
        let fits = fits(self.conversation.history.messages());
        if turns > 0 {
            self.surface.tell(Event::Dropped { turns });
        }
        Ok(fits.then_some(request))
    }

    /// One after another, so that panes come in the order of the calls. False if it was stopped.
    async fn call_all(&mut self, calls: &[ToolCall]) -> Result<bool> {
        let mut is_going = true;
        for call in calls {
            is_going &= !self.stop.is_cancelled();
            let called = if is_going { self.call(call).await } else { Ok(Called::NotRun) };
            let text = match called {
                Ok(Called::Replied(reply)) => {
                    self.surface.tell(Event::Replied { tool: &call.name, reply: &reply });
                    serde_json::to_string(&reply)?
                }
                Ok(Called::NotRun) => {
                    is_going = false;
                    NOT_RUN.into()
                }
                Ok(Called::Interrupted) => return Ok(false),
                Err(error) => {
                    // The store may refuse this too, and then the first error says more.
                    let _ = self.conversation.append(result(call, error.for_agent().into()));
                    return Err(error.into());
                }
            };
            self.conversation.append(result(call, text))?;
        }
        Ok(is_going)
    }

    async fn call(&mut self, call: &ToolCall) -> permit_engine::Result<Called> {
        self.surface.tell(Event::Calling { tool: &call.name });
        let arguments = call.arguments.as_object().cloned().unwrap_or_default();
        let begun = self.stop.run_until_cancelled(self.engine.begin(&call.name, arguments)).await;
        let ticket = match begun.transpose()? {
            None => return Ok(Called::Interrupted),
            Some(Progress::Done(reply)) => return Ok(Called::Replied(reply)),
            Some(Progress::Asking(ticket)) => ticket,
        };
        let pane = ticket.status().pane.id;
        let asked = self.surface.ask(ticket.status());
        if asked == Asked::Stop || self.stop.is_cancelled() {
            return Ok(Called::NotRun);
        }
        let over = async {
            if asked == Asked::Elsewhere {
                std::future::pending::<()>().await;
            }
        };
        let finishing = self.engine.finish_before(ticket, over);
        let Some(reply) = self.stop.run_until_cancelled(finishing).await.transpose()? else {
            return Ok(Called::Interrupted);
        };
        if reply.status() == Status::Pending {
            self.surface.tell(Event::LeftOpen(pane));
        }
        Ok(Called::Replied(reply))
    }
}

fn blank_request(Catalog { instructions, tools }: Catalog, today: jiff::civil::Date) -> Request {
    let today = today.strftime("%A, %F");
    let system =
        format!("{}\n{instructions}\n\nToday is {today}.", include_str!("instructions.txt"));
    let tool =
        |AgentTool { name, description, schema }| Tool { name, description, schema: schema.into() };
    Request { system, tools: tools.into_iter().map(tool).collect(), ..Request::default() }
}
