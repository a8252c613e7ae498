//! Each arm's gain over having no knowledge: paired, with a task-cluster bootstrap and Holm's correction.

use crate::run::seeded;
use crate::{Data, Result, Table};
use permit_sim::Row;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The arm that the others are compared with.
pub const BASELINE: &str = "none";
const RESAMPLES: usize = 20_000;

/// One arm's score on one trial of a task.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Episode {
    /// The size of the community.
    pub group: u32,
    pub arm: String,
    pub task: String,
    pub trial: u32,
    pub score: f64,
}

/// JSON Lines.
pub fn parse(place: &str, text: &str) -> Result<Vec<Episode>> {
    let episodes =
        serde_json::Deserializer::from_str(text).into_iter().collect::<serde_json::Result<_>>();
    episodes.map_err(|error| Data::Scores.refused(place, error))
}

pub fn gains(place: &str, episodes: &[Episode], seed: u64) -> Result<Table> {
    let refused = |problem: String| Data::Scores.refused(place, problem);
    let mut scores = BTreeMap::new();
    for Episode { group, arm, task, trial, score } in episodes {
        if scores.insert((*group, arm.as_str(), task.as_str(), *trial), *score).is_some() {
            return Err(refused(format!("trial {trial} of {task:?} is there twice")));
        }
    }
    let mut pairs = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for (&(group, arm, task, trial), &score) in scores.iter().filter(|(key, _)| key.1 != BASELINE) {
        let without = scores.get(&(group, BASELINE, task, trial));
        let without = without.ok_or_else(|| {
            refused(format!("trial {trial} of {task:?} lacks the arm `{BASELINE}`"))
        })?;
        pairs.entry((group, arm)).or_default().entry(task).or_default().push((*without, score));
    }
    for ((group, arm), tasks) in &pairs {
        let all = scores.keys().filter(|key| (key.0, key.1) == (*group, BASELINE)).count();
        if tasks.values().map(Vec::len).sum::<usize>() < all {
            return Err(refused(format!("the arm {arm:?} lacks trials that `{BASELINE}` has")));
        }
    }
    if pairs.is_empty() {
        return Err(refused("it has nothing to compare".into()));
    }
    let compared = Vec::from_iter(
        pairs.values().map(|tasks| bootstrap(&Vec::from_iter(tasks.values()), seed)),
    );
    let corrected = holm(&Vec::from_iter(compared.iter().map(|it| it.p)));
    let rows =
        pairs.iter().zip(compared).zip(corrected).map(|(((&(group, arm), tasks), found), p)| {
            let all = Vec::from_iter(tasks.values().flatten());
            let mean = |part: fn(&(f64, f64)) -> f64| {
                all.iter().map(|pair| part(pair)).sum::<f64>() / all.len() as f64
            };
            Row::default()
                .plain("members", group)
                .words("arm", arm.escape_debug().to_string())
                .plain("pairs", all.len() as f64)
                .amount("without", mean(|pair| pair.0))
                .amount("score", mean(|pair| pair.1))
                .amount("gain", mean(|pair| pair.1 - pair.0))
                .amount("low", found.low)
                .amount("high", found.high)
                .chance("holm_p", p)
        });
    let note = format!(
        "A new agent on held-out tasks, paired with the same task and trial without knowledge. low and high: a 95% \
         interval, from {RESAMPLES} resamples of whole tasks. holm_p: two-sided, corrected over all the rows."
    );
    Ok(Table { name: "gains", note, rows: rows.collect() })
}

struct Comparison {
    low: f64,
    high: f64,
    p: f64,
}

fn bootstrap(tasks: &[&Vec<(f64, f64)>], seed: u64) -> Comparison {
    let total = |pairs: &&Vec<(f64, f64)>| {
        (pairs.iter().map(|(a, b)| b - a).sum::<f64>(), pairs.len() as f64)
    };
    let totals = Vec::from_iter(tasks.iter().map(total));
    let mut rng = seeded(seed, 1);
    let mut gains = Vec::from_iter((0..RESAMPLES).map(|_| {
        let drawn = totals.iter().filter_map(|_| totals.choose(&mut rng));
        let (gain, count) = drawn.fold((0.0, 0.0), |sum, task| (sum.0 + task.0, sum.1 + task.1));
        gain / count
    }));
    gains.sort_by(f64::total_cmp);
    let beyond = gains
        .partition_point(|gain| *gain <= 0.0)
        .min(RESAMPLES - gains.partition_point(|gain| *gain < 0.0));
    let at = |place: usize| gains.get(place).copied().unwrap_or_default();
    // One task resamples to itself, and is evidence of nothing.
    let p = if tasks.len() < 2 { 1.0 } else { 2.0 * (beyond + 1) as f64 / (RESAMPLES + 1) as f64 };
    Comparison { low: at(RESAMPLES / 40), high: at(RESAMPLES - 1 - RESAMPLES / 40), p }
}

fn holm(values: &[f64]) -> Vec<f64> {
    let stepped = |p: &f64| p * values.iter().filter(|other| *other >= p).count() as f64;
    let corrected = |p: &f64| {
        values.iter().filter(|other| *other <= p).map(stepped).fold(0.0, f64::max).min(1.0)
    };
    values.iter().map(corrected).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_arm_is_refused() {
        let episodes =
            [("none", "a"), ("none", "b"), ("ours", "a"), ("Ours", "b")].map(|(arm, task)| {
                Episode { group: 1, arm: arm.into(), task: task.into(), trial: 0, score: 0.0 }
            });
        assert!(gains("", &episodes, 1).unwrap_err().to_string().contains("\"Ours\" lacks trials"));
    }

    #[test]
    fn holm_steps_down() {
        assert_eq!(holm(&[0.04, 0.01, 0.03, 0.5]), [0.09, 0.04, 0.09, 0.5]);
    }

    #[test]
    fn more_trials_of_the_same_tasks_add_no_confidence() {
        let of = |trials| {
            let tasks = [1.0, 1.0, 0.0, 0.0, 0.0, -1.0].map(|gain| vec![(0.0, gain); trials]);
            let Comparison { low, high, p } = bootstrap(&Vec::from_iter(&tasks), 1);
            (low, high, p)
        };
        assert_eq!(of(1), of(64));
        assert!(of(1).0 < 0.0 && of(1).2 > 0.5);
    }
}
