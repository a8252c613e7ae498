//! The allow-list: every answer to a host is built here, from the catalog or a kernel reply.

use super::SharedState;
use super::http::HttpRequest;
use super::link::PaneLink;
use super::suspended::SuspendedCalls;
use axum::http::request::Parts;
use permit_engine::{Agent, ReviewPage, Step, Ticket, report, telemetry};
use permit_kernel::{Reply, Status};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ErrorData, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
    SubscriptionFilter, Tool,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use serde_json::Value;
use std::future::pending;
use std::sync::OnceLock;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

type Context = RequestContext<RoleServer>;

/// One host's connection.
pub(super) struct Session {
    shared: SharedState,
    /// Present if this host may offer the person links to panes.
    links: Option<SuspendedCalls>,
    announcer: OnceLock<AbortOnDropHandle<()>>,
}

impl Session {
    /// For the host that started this process.
    pub fn of_parent(shared: SharedState) -> Self {
        Self { shared, links: Some(SuspendedCalls::default()), announcer: OnceLock::new() }
    }

    /// For a holder of the agent's token, which can neither see nor decide a pane.
    pub fn of_token(shared: SharedState) -> Self {
        Self { shared, links: None, announcer: OnceLock::new() }
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.request_state.is_some() {
            let suspended = self.links.as_ref().ok_or_else(SuspendedCalls::unknown)?;
            return self.finish(Step::Ask(suspended.resume(request)?), context).await;
        }
        let step = self.agent().begin(&request.name, request.arguments.unwrap_or_default()).await;
        match step.map_err(for_host)? {
            Step::Ask(ticket) => self.ask(ticket, context).await,
            step => self.finish(step, context).await,
        }
    }

    fn agent(&self) -> &Agent {
        self.shared.runner.agent()
    }

    async fn ask(&self, ticket: Ticket, context: &Context) -> Result<CallToolResponse, ErrorData> {
        let can_suspend =
            context.protocol_version().is_some_and(|version| !version.has_initialize());
        let with_link = |suspended| Some((suspended, self.link(&ticket, context, can_suspend)?));
        let Some((suspended, link)) = self.links.as_ref().and_then(with_link) else {
            return self.finish(Step::Ask(ticket), context).await;
        };
        if can_suspend {
            return suspended.suspend(ticket, link).map(Into::into);
        }
        // The link is withdrawn when the request ends.
        let _offered = AbortOnDropHandle::new(tokio::spawn(link.offer(context.peer.clone())));
        self.finish(Step::Ask(ticket), context).await
    }

    /// A line of fixed words, which some hosts show beside the call while it waits.
    async fn say_where_to_decide(&self, context: &Context) {
        let Some(token) = context.meta.get_progress_token() else { return };
        let page = self.agent().review_page();
        let page = page.map(|page| format!(", or open {}", page.url)).unwrap_or_default();
        let line = format!("Waiting for your decision: run `permit review` in a terminal{page}");
        let progress = ProgressNotificationParam::new(token, 0.0).with_message(line);
        // The `pending` reply says the same, if this is lost.
        let _ = context.peer.notify_progress(progress).await;
    }

    /// `None` unless the host takes links, and the page is served but the owner is not at it.
    fn link(&self, ticket: &Ticket, context: &Context, can_suspend: bool) -> Option<PaneLink> {
        let modes = context.client_capabilities()?.elicitation;
        let modes = modes.filter(|_| self.agent().config().gate.elicitation)?;
        let page =
            self.agent().review_page().filter(|page| modes.supports_url() && !page.is_watched)?;
        Some(PaneLink::new(ticket.pane_id(), &page.url, !can_suspend))
    }

    async fn finish(&self, step: Step, context: &Context) -> Result<CallToolResponse, ErrorData> {
        if self.links.is_some() && matches!(step, Step::Ask(_)) {
            self.say_where_to_decide(context).await;
        }
        let closing = &self.shared.closing;
        // A host that hung up is told nothing, so the log must not say that it was told `pending`.
        let hung_up = async {
            match http_request(context) {
                Some(http) => http.gone.cancelled().await,
                None => pending().await,
            }
            if closing.is_cancelled() {
                pending().await
            }
        };
        tokio::select! {
            biased;
            reply = self.shared.runner.finish(step, closing.cancelled()) => respond(&reply.map_err(for_host)?, self.agent()),
            () = hung_up => Err(ErrorData::internal_error("Cancelled.", None)),
        }
    }
}

impl ServerHandler for Session {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build();
        ServerConfig::new(tools)
            .with_server_info(crate::implementation())
            .with_instructions(self.shared.catalog.borrow().instructions.clone())
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.agent().catalog().map_err(for_host)?.tools.into_iter();
        let tools = tools.map(|tool| Tool::new(tool.name, tool.description, tool.schema));
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let _unanswered = self.shared.requests.token();
        let span = http_request(&context)
            .map_or_else(|| telemetry::request_span().1, |http| http.span.clone());
        tokio::select! {
            biased;
            () = context.ct.cancelled() => Err(ErrorData::internal_error("Cancelled.", None)),
            response = self.call(request, &context).instrument(span) => response,
        }
    }

    /// Before revision 2026-07-28, changes are announced unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut catalog = self.shared.catalog.clone();
        catalog.mark_unchanged();
        let announce = async move {
            while catalog.changed().await.is_ok()
                && context.peer.notify_tool_list_changed().await.is_ok()
            {}
        };
        self.announcer.get_or_init(|| AbortOnDropHandle::new(tokio::spawn(announce)));
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut catalog = self.shared.catalog.clone();
        catalog.mark_unchanged();
        loop {
            tokio::select! {
                () = context.cancelled() => return Ok(()),
                () = self.shared.closing.cancelled() => return Ok(()),
                // The sink refuses a kind of notification that the host did not ask for.
                Ok(()) = catalog.changed() => drop(context.sink().notify_tool_list_changed().await),
            }
        }
    }
}

/// `None` on standard input and output.
fn http_request(context: &Context) -> Option<&HttpRequest> {
    context.extensions.get::<Parts>()?.extensions.get()
}

/// Puts a reply on the wire.
fn respond(reply: &Reply, agent: &Agent) -> Result<CallToolResponse, ErrorData> {
    let mut object = serde_json::to_value(reply)
        .map_err(|_| ErrorData::internal_error("The reply cannot be written.", None))?;
    // The address depends on where the owner runs `permit serve`, and on nothing that is stored.
    if reply.status() == Status::Pending
        && let Some(ReviewPage { url, .. }) = agent.review_page()
        && let Some(Value::String(message)) = object.get_mut("message")
    {
        *message += &format!(" They can also answer on the review page: give them the link {url}");
    }
    Ok(match reply.status() {
        Status::Invalid => CallToolResult::structured_error(object).into(),
        Status::Ok | Status::Declined | Status::Pending => {
            CallToolResult::structured(object).into()
        }
    })
}

/// An error without its cause, which may quote stored text and so goes to the owner alone.
fn for_host(error: permit_engine::Error) -> ErrorData {
    report(&error);
    ErrorData::internal_error(error.for_agent(), None)
}
