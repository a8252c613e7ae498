//! Requests to the provider. They follow no redirect, and never cross a network in the clear.

use crate::{Error, Result, is_private};
use openidconnect::{HttpRequest, HttpResponse};
use permit_base::http::{client_for, read_body};
use std::time::Duration;

const ANSWER_BYTES: usize = 1 << 20;
const TIMEOUT: Duration = Duration::from_secs(15);

pub(crate) async fn send(request: HttpRequest) -> Result<HttpResponse> {
    let request = reqwest::Request::try_from(request).map_err(Error::unusable)?;
    if !is_private(request.url()) {
        return Err(Error::Address(request.url().origin().ascii_serialization()));
    }
    let client = client_for(request.url()).timeout(TIMEOUT).build().map_err(Error::unusable)?;
    let mut answer = client.execute(request).await.map_err(Error::unusable)?;
    let body = read_body(&mut answer, ANSWER_BYTES).await.map_err(Error::unusable)?;
    let too_long = || Error::Unusable(format!("its answer is over {ANSWER_BYTES} bytes"));
    let mut response = HttpResponse::new(body.ok_or_else(too_long)?);
    (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
    Ok(response)
}
