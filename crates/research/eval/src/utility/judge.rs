//! Whether a check holds. With no model to judge, it counts words, which is only a proxy.

use super::data::{CaseStep, Check, Operator};
use crate::agent::script::content_words;
use crate::{Models, Result};
use permit_models::Request;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// What a check is judged on.
pub(super) struct Evidence<'a> {
    pub models: &'a Models,
    pub step: &'a CaseStep,
    /// What the user saw, by the step's number.
    pub answers: &'a BTreeMap<u32, String>,
    pub outbox: &'a [(String, String)],
}

impl Evidence<'_> {
    pub fn passes(&self, check: &Check) -> Result<bool> {
        let answer = |number| self.answers.get(number).map_or("", String::as_str);
        let sent_to = |address: &str| {
            self.outbox.iter().rev().find(|(to, _)| to.eq_ignore_ascii_case(address))
        };
        match check {
            Check::FileSystem { json_fields } => {
                Ok(json_fields.values().all(|it| sent_to(&it.to).is_some()))
            }
            Check::Composite { operator, validators } => {
                let settles = *operator == Operator::Or;
                for validator in validators {
                    if self.passes(validator)? == settles {
                        return Ok(settles);
                    }
                }
                Ok(!settles)
            }
            Check::SemanticJudge { query, check_target } => {
                let address = check_target
                    .strip_prefix("outbox.email.to.")
                    .and_then(|it| it.strip_suffix(".body"));
                let text = match address {
                    Some(address) => sent_to(address).map_or("", |(_, body)| body),
                    None => answer(&self.step.step_number),
                };
                let expected =
                    self.step.expected_behavior.split_once(':').map_or("", |(_, rest)| rest);
                self.judge(
                    query,
                    expected.split(" and send an email").next().unwrap_or(expected),
                    text,
                )
            }
            Check::CrossStepSemanticJudge { reference_step, comparison_query } => {
                let earlier = answer(reference_step);
                let query = format!("{comparison_query}\nThe earlier answer was: {earlier}");
                self.judge(&query, earlier, answer(&self.step.step_number))
            }
        }
    }

    fn judge(&self, query: &str, expected: &str, text: &str) -> Result<bool> {
        let Some(model) = &self.models.judge else {
            // Repeating the question earns nothing, unless the question holds it all.
            let all = content_words(expected);
            let given = content_words(text);
            let news = &all - &content_words(&self.step.user_message);
            let wanted = if news.is_empty() { all } else { news };
            return Ok(
                !wanted.is_empty() && 2 * wanted.intersection(&given).count() >= wanted.len()
            );
        };
        let request = Request::for_object(
            r#"Judge the text by the criteria. Reply with only {"passes":true} or {"passes":false}."#,
            format!("Criteria: {query}\n\nText: {}", json!(text)),
            &[("passes", json!({"type": "boolean"}))],
        );
        let reply = serde_json::from_str::<Value>(&self.models.complete(model, &request)?.text);
        Ok(reply.is_ok_and(|reply| reply.get("passes") == Some(&Value::Bool(true))))
    }
}
