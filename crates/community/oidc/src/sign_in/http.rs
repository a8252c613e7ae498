//! Requests to the provider. They follow no redirect, and never cross a network in the clear.

use crate::registration::is_loopback;
use crate::{Error, Result, is_private};
use openidconnect::{HttpRequest, HttpResponse};
use std::time::Duration;

const ANSWER_BYTES: usize = 1 << 20;
const TIMEOUT: Duration = Duration::from_secs(15);

pub(crate) async fn send(request: HttpRequest) -> Result<HttpResponse> {
    let request = reqwest::Request::try_from(request).map_err(Error::unusable)?;
    if !is_private(request.url()) {
        return Err(Error::Address(request.url().origin().ascii_serialization()));
    }
    let mut client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    if is_loopback(request.url()) {
        client = client.no_proxy();
    }
    let client = client.timeout(TIMEOUT).build().map_err(Error::unusable)?;
    let mut answer = client.execute(request).await.map_err(Error::unusable)?;
    let mut response = HttpResponse::default();
    (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
    while let Some(chunk) = answer.chunk().await.map_err(Error::unusable)? {
        response.body_mut().extend(chunk);
        if response.body().len() > ANSWER_BYTES {
            return Err(Error::Unusable(format!("its answer is over {ANSWER_BYTES} bytes")));
        }
    }
    Ok(response)
}
