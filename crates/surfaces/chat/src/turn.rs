//! One turn: ask the model, put its calls to the engine, and repeat until it answers.

use crate::history::result;
use crate::message::UserMessage;
use crate::{Conversation, Error, Part, Result};
use permit_engine::{AgentTool, Catalog, Config, Runner, Step, Ticket};
use permit_kernel::{PaneId, Reply, Status};
use permit_models::{Completion, Message, Model, Request, Tool, ToolCall};
use std::num::NonZeroUsize;
use tokio_util::sync::CancellationToken;

const NOT_RUN: &str = "The turn was stopped before this call, so it did not run.";

/// The user's side of a turn. Nothing that it is told can come back to the model.
pub trait Screen: Send {
    fn tell(&mut self, event: Event<'_>);

    /// It is the person's turn. This may block, while it shows the pane and records their answer.
    fn ask(&mut self, ticket: &Ticket) -> Asked;
}

/// What the user is told during a turn. Names and prose are the model's, and must be made inert before they are drawn.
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

/// What came of putting a pane to the person.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Asked {
    /// The person has had their say: a pane that is still open is `pending`.
    Here,
    /// Nobody is here, so wait `gate.wait` for an answer from another process.
    Elsewhere,
    /// End the turn, and run nothing more.
    Stop,
}

/// How a turn ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Answered,
    Stopped,
    OutOfSteps,
}

/// The agent that a person talks to: a model, and how often one turn may ask it.
pub struct Chat {
    model: Model,
    max_steps: NonZeroUsize,
}

impl Chat {
    /// With `[models.agent]`, which one turn may ask `max_steps` times.
    pub fn new(config: &Config, max_steps: NonZeroUsize) -> Result<Self> {
        let config = config.models.agent.as_ref().ok_or(Error::NoModel)?;
        Ok(Self { model: Model::new(config)?, max_steps })
    }

    pub fn model_name(&self) -> &str {
        self.model.name()
    }

    /// Answers one message. However it ends, a crash included, the conversation can go on. After `stop`, a call that
    /// has started still runs to its end and is logged.
    pub async fn turn(
        &self,
        runner: &Runner,
        conversation: &mut Conversation,
        parts: Vec<Part>,
        screen: &mut dyn Screen,
        stop: &CancellationToken,
    ) -> Result<Ending> {
        let runner = &runner.within(&conversation.typed);
        let mut turn = Turn { model: &self.model, runner, conversation, screen, stop };
        turn.open(parts)?;
        for _ in 0..self.max_steps.get() {
            let Some(Completion { text, calls, .. }) = turn.ask_model().await? else {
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
    runner: &'a Runner,
    conversation: &'a mut Conversation,
    screen: &'a mut dyn Screen,
    stop: &'a CancellationToken,
}

enum CallEnd {
    Replied(Reply),
    /// Stopped at its pane.
    NotRun,
    /// Stopped at any point.
    Interrupted,
}

impl Turn<'_> {
    fn open(&mut self, parts: Vec<Part>) -> Result<()> {
        let stored = |handle: &str, about: &str| self.screen.tell(Event::Stored { handle, about });
        let message = UserMessage::new(self.runner.agent(), parts, stored)?;
        // What is recalled depends on what the history still quotes.
        self.fitted_request()?;
        let room = self.model.context_tokens() / 4;
        let entry = message.entry(self.runner.agent(), &self.conversation.history, room)?;
        self.conversation.begin_turn(&message.words, entry)
    }

    /// None if it was stopped.
    async fn ask_model(&mut self) -> Result<Option<Completion>> {
        let too_long = Error::TooLong(self.model.context_tokens());
        // Some servers would cut a long prompt silently, and its instructions go first.
        while let Some(request) = self.fitted_request()? {
            self.screen.tell(Event::Thinking);
            let mut said = String::new();
            let mut on_text = |piece: &str| {
                said.push_str(piece);
                self.screen.tell(Event::Prose(piece));
            };
            let asking = self.model.stream(&request, &mut on_text);
            match self.stop.run_until_cancelled(asking).await {
                Some(Ok(completion)) => return Ok(Some(completion)),
                Some(Err(permit_models::Error::ContextFull)) => {
                    if !self.conversation.history.shorten() {
                        break;
                    }
                    self.screen.tell(Event::Dropped { turns: 1 });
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
        let agent = self.runner.agent();
        let mut request = blank_request(agent.inline_catalog()?, agent.today());
        let mut fits = |messages| {
            request.messages = messages;
            self.model.likely_fits(&request)
        };
        let turns = self.conversation.history.shorten_until(&mut fits);
        let fits = fits(self.conversation.history.messages());
        if turns > 0 {
            self.screen.tell(Event::Dropped { turns });
        }
        Ok(fits.then_some(request))
    }

    /// One after another, so that panes come in the order of the calls. False if it was stopped.
    async fn call_all(&mut self, calls: &[ToolCall]) -> Result<bool> {
        let mut goes_on = true;
        for call in calls {
            goes_on &= !self.stop.is_cancelled();
            let end = if goes_on { self.call(call).await } else { Ok(CallEnd::NotRun) };
            let text = match end {
                Ok(CallEnd::Replied(reply)) => {
                    self.screen.tell(Event::Replied { tool: &call.name, reply: &reply });
                    reply.to_string()
                }
                Ok(CallEnd::NotRun) => {
                    goes_on = false;
                    NOT_RUN.into()
                }
                Ok(CallEnd::Interrupted) => return Ok(false),
                Err(error) => {
                    // The store may refuse this too, and then the first error says more.
                    let _ = self.conversation.append(result(call, error.for_agent().into()));
                    return Err(error.into());
                }
            };
            self.conversation.append(result(call, text))?;
        }
        Ok(goes_on)
    }

    async fn call(&mut self, call: &ToolCall) -> permit_engine::Result<CallEnd> {
        self.screen.tell(Event::Calling { tool: &call.name });
        let arguments = call.arguments.as_object().cloned().unwrap_or_default();
        let agent = self.runner.agent();
        let mut next = self.stop.run_until_cancelled(agent.begin(&call.name, arguments)).await;
        let mut asked_about = None;
        while let Some(step) = next.transpose()? {
            next = match step {
                Step::Reply(reply) => {
                    if let Some(pane) = asked_about.filter(|_| reply.status() == Status::Pending) {
                        self.screen.tell(Event::LeftOpen(pane));
                    }
                    return Ok(CallEnd::Replied(reply));
                }
                Step::Ask(ticket) => {
                    asked_about = Some(ticket.pane_id());
                    let asked = self.screen.ask(&ticket);
                    if asked == Asked::Stop || self.stop.is_cancelled() {
                        return Ok(CallEnd::NotRun);
                    }
                    // The person may have taken longer than `gate.wait`.
                    let until = async {
                        if asked == Asked::Elsewhere {
                            std::future::pending::<()>().await;
                        }
                    };
                    self.stop.run_until_cancelled(agent.resume(ticket.renewed(), until)).await
                }
                Step::Run(permitted) => {
                    let reply = self.stop.run_until_cancelled(self.runner.run(permitted)).await;
                    reply.map(|reply| reply.map(Step::Reply))
                }
            };
        }
        Ok(CallEnd::Interrupted)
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
