//! Turns a response's body into JSON values, reading no more than a limit.

use crate::Error;
use crate::error::root_cause;
use futures::stream::BoxStream;
use futures::{Stream, StreamExt, TryStreamExt, future, stream};
use reqwest::Response;
use serde_json::Value;
use sse_stream::SseStream;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

/// A stream spends some 300 bytes on each token, so this is room for about 100,000 of them.
const ANSWER_BYTES: usize = 32 << 20;
const COMPLAINT_BYTES: usize = 64 << 10;

/// The events of a stream, or the one whole answer, whichever the server chose to send.
pub(crate) fn parts(response: Response) -> BoxStream<'static, Result<Value, Error>> {
    let kind = response.headers().get("content-type").and_then(|kind| kind.to_str().ok());
    let kind = kind.unwrap_or_default().to_lowercase();
    let body = bounded(response, ANSWER_BYTES);
    let texts = if kind.starts_with("text/event-stream") {
        let events =
            SseStream::from_bytes_stream(body.map_ok(std::io::Cursor::new)).map_err(|error| {
                match error {
                    sse_stream::Error::Body(cause) => ours(&*cause),
                    other => Error::Malformed(other.to_string()),
                }
            });
        let data = events.try_filter_map(|event| future::ok(event.data));
        data.try_take_while(|data| future::ok(data.trim() != "[DONE]")).boxed()
    } else if kind.starts_with("application/x-ndjson") {
        let reader =
            StreamReader::new(body.map_ok(std::io::Cursor::new).map_err(std::io::Error::other));
        let lines = FramedRead::new(reader, LinesCodec::new());
        lines
            .map_err(|error| match error {
                tokio_util::codec::LinesCodecError::Io(cause) => {
                    cause.downcast().unwrap_or_else(|other| Error::Malformed(other.to_string()))
                }
                other => Error::Malformed(other.to_string()),
            })
            .boxed()
    } else {
        let whole = body.try_concat();
        return stream::once(async { parse(&whole.await?) }).boxed();
    };
    let texts = texts.try_filter(|text| future::ready(!text.trim().is_empty()));
    texts.and_then(|text| future::ready(parse(text.as_bytes()))).boxed()
}

/// The body of a failure. The status says enough if it cannot be read.
pub(crate) async fn complaint(response: Response) -> String {
    let body = bounded(response, COMPLAINT_BYTES).try_concat().await.unwrap_or_default();
    String::from_utf8_lossy(&body).trim().to_owned()
}

fn bounded(response: Response, limit: usize) -> impl Stream<Item = Result<Vec<u8>, Error>> + Send {
    let mut room = limit;
    response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| Error::Interrupted(root_cause(&error)))?;
        room = room.checked_sub(chunk.len()).ok_or(Error::TooLarge(limit))?;
        Ok(chunk.into())
    })
}

/// Our own error, back from a library that boxed it.
fn ours(cause: &(dyn std::error::Error + 'static)) -> Error {
    cause.downcast_ref().cloned().unwrap_or_else(|| Error::Interrupted(cause.to_string()))
}

fn parse(bytes: &[u8]) -> Result<Value, Error> {
    serde_json::from_slice(bytes)
        .map_err(|error| Error::Malformed(format!("the server did not send JSON ({error})")))
}
