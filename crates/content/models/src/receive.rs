//! Turns a response's body into JSON values, reading no more than a limit.

use crate::Error;
use futures::stream::BoxStream;
use futures::{Stream, StreamExt, TryStreamExt, future, stream};
use permit_base::root_cause;
use reqwest::Response;
use serde_json::Value;
use sse_stream::SseStream;
use std::io::Cursor;
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};
use tokio_util::io::StreamReader;

/// A stream spends some 300 bytes on each token, so this is room for about 100,000 of them.
const ANSWER_BYTES: usize = 32 << 20;
const COMPLAINT_BYTES: usize = 64 << 10;

type Chunk = Result<Vec<u8>, Error>;

/// How the server chose to send its answer, which may not be how it was asked to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Framing {
    Whole,
    Events,
    Lines,
}

impl Framing {
    pub fn of(response: &Response) -> Self {
        let kind = response.headers().get("content-type").and_then(|kind| kind.to_str().ok());
        match kind.unwrap_or_default().to_lowercase().split(';').next().map(str::trim) {
            Some("text/event-stream") => Self::Events,
            Some("application/x-ndjson") => Self::Lines,
            _ => Self::Whole,
        }
    }
}

/// The events of a stream, or the one whole answer.
pub(crate) fn parts(response: Response) -> BoxStream<'static, Result<Value, Error>> {
    let framing = Framing::of(&response);
    let body = bounded(response, ANSWER_BYTES);
    let texts = match framing {
        Framing::Whole => return stream::once(async { parse(&body.try_concat().await?) }).boxed(),
        Framing::Events => events(body).boxed(),
        Framing::Lines => lines(body).boxed(),
    };
    let texts = texts.try_filter(|text| future::ready(!text.trim().is_empty()));
    texts.and_then(|text| future::ready(parse(text.as_bytes()))).boxed()
}

fn events(body: impl Stream<Item = Chunk>) -> impl Stream<Item = Result<String, Error>> {
    let events =
        SseStream::from_bytes_stream(body.map_ok(Cursor::new)).map_err(|error| match error {
            sse_stream::Error::Body(cause) => cause.downcast().map_or_else(malformed, |ours| *ours),
            other => malformed(other),
        });
    let data = events.try_filter_map(|event| future::ok(event.data));
    data.try_take_while(|data| future::ok(data.trim() != "[DONE]"))
}

fn lines(body: impl Stream<Item = Chunk>) -> impl Stream<Item = Result<String, Error>> {
    let reader = StreamReader::new(body.map_ok(Cursor::new).map_err(std::io::Error::other));
    FramedRead::new(reader, LinesCodec::new()).map_err(|error| match error {
        LinesCodecError::Io(cause) => cause.downcast().unwrap_or_else(malformed),
        other => malformed(other),
    })
}

/// The body of a failure. The status says enough if it cannot be read.
pub(crate) async fn server_message(response: Response) -> String {
    let body = bounded(response, COMPLAINT_BYTES).try_concat().await.unwrap_or_default();
    String::from_utf8_lossy(&body).trim().to_owned()
}

fn bounded(response: Response, limit: usize) -> impl Stream<Item = Chunk> + Send {
    let mut room = limit;
    response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| Error::Interrupted(root_cause(&error)))?;
        room = room.checked_sub(chunk.len()).ok_or(Error::TooLarge(limit))?;
        Ok(chunk.into())
    })
}

fn malformed(cause: impl ToString) -> Error {
    Error::Malformed(cause.to_string())
}

fn parse(bytes: &[u8]) -> Result<Value, Error> {
    permit_kernel::json::parse_completion(bytes)
        .map_err(|error| Error::Malformed(format!("the server did not send JSON ({error})")))
}
