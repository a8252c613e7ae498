//! A message to the owner's command or webhook. It may pass through other people's servers, so it
//! holds only our own words, ids and a plain tool name.

use crate::config::{Notify, expand, variable};
use crate::home::Home;
use permit_base::http::client_for;
use permit_base::root_cause;
use permit_kernel::{Pane, Subject};
use reqwest::Url;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde::Serialize;
use std::process::Stdio;
use tokio::io::AsyncWriteExt;
use url::form_urlencoded::byte_serialize;

/// On failure, the cause in words for the user. They quote no setting and no answer, since either
/// may hold a secret.
type Sent<T = ()> = Result<T, String>;

/// Says that a pane waits, or that this is a test.
#[derive(Debug, Serialize)]
pub struct Notification {
    event: &'static str,
    pane: Option<String>,
    user: String,
    tool: Option<String>,
    /// It has no quote, backslash or line break, so it can stand in a header or a JSON string.
    message: String,
    /// It signs nobody in. `None` if the page has no address.
    pub link: Option<String>,
}

impl Notification {
    pub(crate) fn of(pane: &Pane, home: &Home) -> Self {
        let (what, tool) = match &pane.subject {
            Subject::Call { tool, .. } => {
                let shown = permit_display::tool(tool);
                (format!("a call to {shown}"), (shown == tool).then(|| tool.clone()))
            }
            Subject::Release { .. } => ("a text for the agent to read".into(), None),
            Subject::Keep { .. } => ("notes for the agent to recall".into(), None),
            Subject::Definitions { .. } => ("a server has changed its tools".into(), None),
            Subject::Publish { .. } | Subject::Blocked { .. } => ("a request".into(), None),
        };
        let id = pane.id;
        let whom = if home.is_owner() { "you" } else { home.user() };
        Self {
            event: "pane",
            pane: Some(id.to_string()),
            user: home.user().into(),
            tool,
            message: format!("Pane {id} waits for {whom}: {what}."),
            link: home.page_url().map(|page| format!("{page}#/decide/{id}")),
        }
    }

    pub fn test(home: &Home) -> Self {
        Self {
            event: "test",
            pane: None,
            user: home.user().into(),
            tool: None,
            message: "This is a test. A pane that waits for you will arrive like this.".into(),
            link: home.page_url(),
        }
    }

    /// Sends it once, and gives up after the time-out.
    pub async fn send(&self, to: &Notify, home: &Home) -> Sent {
        let sending = async {
            match &to.url {
                Some(url) => self.post(url, to).await,
                None => self.run(to, home).await,
            }
        };
        let sent = tokio::time::timeout(to.timeout, sending).await;
        sent.map_err(|_| format!("it took longer than its `timeout` of {:?}", to.timeout))?
    }

    async fn post(&self, url: &str, to: &Notify) -> Sent {
        let url = self.fill(url, |value| byte_serialize(value.as_bytes()).collect())?;
        let url = Url::parse(&url).map_err(|cause| format!("its `url` is not valid: {cause}"))?;
        let (kind, body) = match &to.body {
            Some(body) => ("text/plain; charset=utf-8", self.fill(body, str::to_owned)?),
            None => ("application/json", self.json()),
        };
        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(kind))]);
        for (name, value) in &to.headers {
            let value = HeaderValue::from_str(self.fill(value, str::to_owned)?.trim());
            let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), value) else {
                return Err("one of its `headers` has a name or value that HTTP forbids".into());
            };
            headers.insert(name, value);
        }
        // A certificate's error names the host, which for some services is the secret.
        let host = url.host_str().unwrap_or("its host").to_owned();
        let failed = |error: reqwest::Error| {
            let cause = root_cause(&error.without_url()).replace(&host, "its host");
            format!("its `url` cannot be reached: {cause}")
        };
        let client = client_for(&url).build().map_err(failed)?;
        let response = client.post(url).headers(headers).body(body).send().await.map_err(failed)?;
        match response.status() {
            status if status.is_success() => Ok(()),
            status if status.is_redirection() => {
                Err(format!("its `url` answered {status}, and no redirect is followed"))
            }
            status => Err(format!("its `url` answered {status}")),
        }
    }

    /// It runs in the home, so that the folder that a host happens to be in cannot supply the script.
    async fn run(&self, to: &Notify, home: &Home) -> Sent {
        let program = self.fill(to.command.as_deref().unwrap_or_default(), str::to_owned)?;
        let args = to.args.iter().map(|arg| self.fill(arg, str::to_owned));
        let mut command = tokio::process::Command::new(program);
        command.args(args.collect::<Sent<Vec<_>>>()?).envs(self.variables());
        command.current_dir(home.root()).kill_on_drop(true);
        // Our own output may be a host's connection, and hosts keep our stderr.
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let failed = |error| format!("its `command` cannot be run: {error}");
        let mut child = command.spawn().map_err(failed)?;
        if let Some(mut stdin) = child.stdin.take() {
            let _may_go_unread = stdin.write_all((self.json() + "\n").as_bytes()).await;
        }
        let exit = child.wait().await.map_err(failed)?;
        exit.success().then_some(()).ok_or_else(|| format!("its `command` ended with {exit}"))
    }

    /// A setting with its variables filled in: our own through `encode`, and the environment's as they are.
    fn fill(&self, setting: &str, encode: fn(&str) -> String) -> Sent<String> {
        let look_up = &mut |name: &str| match self.variables().iter().find(|own| own.0 == name) {
            Some((_, value)) => Ok(encode(value)),
            None => variable(name),
        };
        expand(setting, look_up).map_err(|error| error.to_string())
    }

    fn variables(&self) -> [(&'static str, &str); 4] {
        [
            ("PERMIT_MESSAGE", &self.message),
            ("PERMIT_LINK", self.link.as_deref().unwrap_or_default()),
            ("PERMIT_PANE", self.pane.as_deref().unwrap_or_default()),
            ("PERMIT_USER", &self.user),
        ]
    }

    fn json(&self) -> String {
        serde_json::json!(self).to_string()
    }
}
