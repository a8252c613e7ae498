//! JSON-RPC messages as lines, to and from a host or a child.
//!
//! rmcp's own line transport drops a line that it cannot parse, and whoever waits on that line's id
//! then waits until a time-out. This one names the cause and the id.

mod outline;
pub(crate) mod parts;

use outline::Outline;
use permit_kernel::limits::{BLOCK_BYTES, MESSAGE_BYTES};
use rmcp::model::{
    ErrorCode, ErrorData, JsonRpcMessage, RequestId, ServerJsonRpcMessage, ServerResult,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::borrow::Cow;
use std::io;
use std::sync::Arc;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::Mutex;

/// The code of the error that stands in for a response which cannot be read.
pub(crate) const UNREADABLE: ErrorCode = ErrorCode(-31999);

/// Stands in for structured content that is too large to parse.
pub(crate) const LEFT_OUT: &str = "permit:left_out";

const STRUCTURED: [&[u8]; 2] = [b"result", b"structuredContent"];
const BUFFER_BYTES: usize = 64 << 10;
/// Two bytes of `[0,0,…]` take two hundred while rmcp parses them.
const MESSAGE_VALUES: usize = 1_000_000;

/// A line that is not a message, with what could still be made out.
#[derive(Debug)]
pub(crate) struct Unreadable {
    pub id: Option<RequestId>,
    pub is_response: bool,
    pub error: ErrorData,
}

impl Unreadable {
    /// The error for whoever waits on it, if it is a response.
    pub fn stand_in(self) -> Option<ServerJsonRpcMessage> {
        Some(stand_in(self.id.filter(|_| self.is_response)?, self.error))
    }
}

pub(crate) fn stand_in(id: RequestId, error: ErrorData) -> ServerJsonRpcMessage {
    JsonRpcMessage::error(ErrorData::new(UNREADABLE, error.message, None), Some(id))
}

/// Reads messages, one a line, in bounded memory.
pub(crate) struct Reader<R> {
    input: BufReader<R>,
    line: Vec<u8>,
    /// All that is kept of a line that is over the limit.
    overflow: Option<Outline>,
}

impl<R: AsyncRead + Unpin> Reader<R> {
    pub fn new(input: R) -> Self {
        let input = BufReader::with_capacity(BUFFER_BYTES, input);
        Self { input, line: Vec::new(), overflow: None }
    }

    /// `None` at the end of input. Dropping the future loses nothing.
    pub async fn next<M>(
        &mut self,
        parse: fn(&[u8]) -> Result<M, Unreadable>,
    ) -> Option<Result<M, Unreadable>> {
        loop {
            let mut chunk = (&mut self.input).take(BUFFER_BYTES as u64);
            let at_end = chunk.read_until(b'\n', &mut self.line).await.ok()? == 0;
            let is_whole = at_end || self.line.ends_with(b"\n");
            let length = self.line.len() - usize::from(self.line.ends_with(b"\n"));
            if self.overflow.is_some() || length > MESSAGE_BYTES {
                self.overflow.get_or_insert_default().feed(&std::mem::take(&mut self.line));
            }
            if !is_whole {
                continue;
            }
            if let Some(outline) = self.overflow.take() {
                return Some(Err(outline.unreadable(too_large())));
            }
            let line = permit_base::text::decode(&std::mem::take(&mut self.line));
            let message = (!line.trim_ascii().is_empty()).then(|| parse(&line));
            if message.is_some() || at_end {
                return message;
            }
        }
    }
}

pub(crate) fn too_large() -> ErrorData {
    let message = format!("The message is over the limit of {MESSAGE_BYTES} bytes.");
    ErrorData::invalid_request(message, None)
}

pub(crate) fn check_width(message: &[u8]) -> Result<(), Unreadable> {
    let outline = (message.len() > MESSAGE_VALUES).then(|| Outline::of(message));
    match outline.filter(|outline| outline.values > MESSAGE_VALUES) {
        Some(outline) => {
            let message = format!("The message is over the limit of {MESSAGE_VALUES} JSON values.");
            Err(outline.unreadable(ErrorData::invalid_request(message, None)))
        }
        None => Ok(()),
    }
}

/// A host's text is what the agent wrote, so it is never mended: what cannot be passed on is refused.
pub(crate) fn from_host<M: DeserializeOwned>(message: &[u8]) -> Result<M, Unreadable> {
    check_width(message)?;
    parse(&mark_arguments(message))
}

/// The kernel refuses a call with a number that parsing would round.
pub(crate) fn mark_arguments(message: &[u8]) -> Cow<'_, [u8]> {
    permit_kernel::json::mark_inexact(message, |path| matches!(path, [b"params", b"arguments", ..]))
}

/// A result is not lost for one broken character or one odd part, and a number in it keeps all its digits.
pub(crate) fn from_server(message: &[u8]) -> Result<ServerJsonRpcMessage, Unreadable> {
    let message = without_excess(message);
    check_width(&message)?;
    let text = String::from_utf8_lossy(&message);
    let text =
        permit_kernel::json::whole_characters(permit_base::text::without_mark(&text).as_bytes());
    let text = permit_kernel::json::quote_inexact(&text, |path| path.starts_with(&STRUCTURED));
    let parsed = parse(&text)?;
    if let JsonRpcMessage::Response(response) = &parsed
        && !matches!(response.result, ServerResult::CallToolResult(_))
        && let Some(wrapped) = parts::wrapped(&text)
    {
        drop(parsed);
        return parse(&wrapped);
    }
    Ok(parsed)
}

/// Structured content that could not be kept is not parsed, and costs neither the text nor the outcome.
fn without_excess(message: &[u8]) -> Cow<'_, [u8]> {
    let shorter = || {
        let place = permit_kernel::json::member(message, &STRUCTURED)?;
        let before = message.get(..place.start)?;
        let after = message.get(place.end..)?;
        (place.len() > 2 * BLOCK_BYTES || check_width(message).is_err())
            .then(|| [before, b"\"", LEFT_OUT.as_bytes(), b"\"", after].concat())
    };
    (message.len() > MESSAGE_VALUES).then(shorter).flatten().map_or(message.into(), Cow::Owned)
}

fn parse<M: DeserializeOwned>(line: &[u8]) -> Result<M, Unreadable> {
    serde_json::from_slice(line).map_err(|cause| {
        let error = if cause.is_data() {
            ErrorData::invalid_request("The text is not one JSON-RPC 2.0 message.", None)
        } else if cause.to_string().starts_with("recursion limit") {
            ErrorData::parse_error("The message nests deeper than the limit of 127 levels.", None)
        } else {
            ErrorData::parse_error(format!("The message is not valid JSON: {cause}."), None)
        };
        Outline::of(line).unreadable(error)
    })
}

/// Writes whole lines, for any number of tasks.
pub(crate) struct Writer<W>(Arc<Mutex<W>>);

impl<W: AsyncWrite + Unpin + Send + 'static> Writer<W> {
    pub fn new(output: W) -> Self {
        Self(Arc::new(Mutex::new(output)))
    }

    pub fn send<M: Serialize>(
        &self,
        message: &M,
    ) -> impl Future<Output = io::Result<()>> + Send + use<W, M> {
        let output = Arc::clone(&self.0);
        let line = serde_json::to_vec(message);
        async move {
            let mut line = line?;
            line.push(b'\n');
            let mut output = output.lock().await;
            output.write_all(&line).await?;
            output.flush().await
        }
    }

    /// How many messages wait to be written.
    pub fn backlog(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }
}

#[cfg(test)]
mod tests;
