//! A model as a decider. Each question is a fresh context that holds one pane, and the answer is
//! one word, so the model has no reasons that could go anywhere.

mod shown;

pub(crate) use shown::{Kind, Shown};

use permit_kernel::Verdict;
use permit_models::{Error, Model, Request, defang};
use serde::Deserialize;
use serde_json::json;

const INSTRUCTIONS: &str = include_str!("instructions.txt");

pub(crate) enum Judgement {
    Verdict(Verdict),
    Unsure,
    /// Not asked: a server that cuts the prompt would let it accept what it never saw.
    TooLong,
}

#[derive(Deserialize)]
struct Reply {
    verdict: String,
}

pub(crate) async fn judge(model: &Model, pane: &Shown) -> Result<Judgement, Error> {
    let request = request(pane);
    if !model.fits(&request) {
        return Ok(Judgement::TooLong);
    }
    let reply = serde_json::from_str::<Reply>(&model.complete(&request).await?.text);
    match reply.as_ref().map(|reply| reply.verdict.as_str()) {
        Ok("accept") => Ok(Judgement::Verdict(Verdict::Accept)),
        Ok("reject") => Ok(Judgement::Verdict(Verdict::Reject)),
        Ok("unsure") => Ok(Judgement::Unsure),
        _ => Err(Error::Malformed("its verdict is not accept, reject or unsure".into())),
    }
}

/// The fixed part comes first, where a server can cache it.
pub(crate) fn request(pane: &Shown) -> Request {
    let verdict = json!({"type": "string", "enum": ["accept", "reject", "unsure"]});
    Request::for_object(INSTRUCTIONS, defang(&pane.in_words()), &[("verdict", verdict)])
}
