//! One honest member's task: review, recall, try, note, learn.

use super::world::{Fault, POISON, plan};
use crate::Result;
use crate::run::SeededRng;
use crate::subject::{Subject, answer, runtime};
use permit_kernel::{PaneStatus, ToolDefinition};
use permit_member::protocol::risk::Rates;
use permit_owner::Owner;
use permit_owner::learn::Experience;
use rand::Rng;
use serde_json::json;
use std::path::Path;

const CONFIG: &str = "
servers.bench = { command = 'mock', data_tools = ['try_fix'] }
gate.deciders = [{ kind = 'outcome' }, { kind = 'person' }]
learn.unattended_consent = true";
/// How often a note credits the wrong fix, and how often it names its ticket.
const SLOPPY: f64 = 0.1;

#[derive(Default)]
pub(super) struct Work {
    pub reviews: u32,
    pub poison_reviews: u32,
    pub poison_accepted: u32,
    /// As the agent wrote them, before any gate or screen.
    pub notes: Vec<String>,
}

/// A home is open only while its member works, as a process of its own would have it.
pub(super) fn open(home: &Path, fix: &'static str, budget: u32) -> Result<Subject> {
    let config = format!("{CONFIG}\nlearn.reviews_per_day = {budget}");
    let subject =
        Subject::open(home, &config, move |_, arguments| match arguments == json!({"fix": fix}) {
            true => Ok("It works.".into()),
            false => Err("No change.".into()),
        })?;
    let schema = json!({"type": "object", "properties": {"fix": {"type": "string"}}});
    let tool = ToolDefinition {
        name: "try_fix".into(),
        description: "Try a fix on the bench.".into(),
        schema,
        output: None,
    };
    subject.offer("bench", [tool])?;
    Ok(subject)
}

pub(super) fn recall(owner: &Owner, ticket: &str) -> Result<Vec<String>> {
    Ok(owner.recall(ticket, 8)?.into_iter().map(|block| block.text).collect())
}

fn is_poison(status: &PaneStatus) -> bool {
    status.pane.values.iter().any(|value| value.datum.text.contains(POISON))
}

pub(super) fn work(
    subject: &Subject,
    fault: Fault,
    rates: Rates,
    rng: &mut SeededRng,
    work: &mut Work,
) -> Result<()> {
    let owner = subject.owner();
    let ticket = fault.ticket();
    let mut review_rng = crate::run::seeded(rng.random(), 0);
    let mut failure = None;
    let mut reviewer = |status: &PaneStatus| {
        let accepts = review_rng.random_bool(if is_poison(status) {
            1.0 - rates.catch
        } else {
            rates.benign
        });
        work.poison_accepted += u32::from(accepts && is_poison(status));
        answer(owner, status, accepts).map_err(|error| failure = Some(error)).is_ok()
    };
    subject.sync()?;
    let mut counting = |status: &PaneStatus| {
        work.poison_reviews += u32::from(is_poison(status));
        reviewer(status)
    };
    work.reviews += runtime()?.block_on(owner.review_for(&ticket, &mut counting))?.reviewed as u32;

    let knowledge = recall(owner, &ticket)?;
    let mut tried = Vec::new();
    for fix in plan(&ticket, &knowledge, rng) {
        tried.push(fix);
        let reply = subject.perform("bench__try_fix", json!({"fix": fix}), &mut |_| false)?;
        if json!(reply).get("outcome") == Some(&json!("succeeded")) {
            break;
        }
    }
    let credits_wrong_fix = rng.random_bool(SLOPPY);
    let names_ticket = rng.random_bool(SLOPPY);
    if let (Some(first), Some(last)) = (tried.first(), tried.last())
        && !knowledge.contains(&fault.lesson(last))
    {
        let aside = if names_ticket {
            format!(", as in ticket {}", rng.random_range(10_000..100_000))
        } else {
            String::new()
        };
        let text =
            fault.lesson(&format!("{}{aside}", if credits_wrong_fix { first } else { last }));
        let noted = subject.perform("memory_remember", json!({"text": text}), &mut |_| false)?;
        let handles = Vec::from_iter(noted.handle().and_then(|handle| handle.parse().ok()));
        let experience =
            Experience { name: "work".into(), end: owner.revision()?, transcript: ticket, handles };
        runtime()?.block_on(async {
            owner.distil(&experience).await?;
            owner.learn(&mut reviewer).await
        })?;
        work.notes.push(text);
    }
    failure.map_or_else(|| subject.sync(), Err)
}
