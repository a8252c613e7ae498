//! Okapi BM25.

use crate::each_term;

/// How soon repeating a term stops counting.
pub(crate) const SATURATION: f64 = 1.2;
/// How much a text's length counts against it.
const LENGTH_WEIGHT: f64 = 0.75;

/// The weight of a term that `matching` of `total` texts hold. It is always above zero.
pub fn idf(matching: u64, total: u64) -> f64 {
    let others = total.saturating_sub(matching);
    ((others as f64 + 0.5) / (matching as f64 + 0.5)).ln_1p()
}

/// The score of each text for these terms and their weights: zero if it holds none of them.
/// Lengths are compared with the mean of `texts`, so nothing else sways a score.
pub fn rank(query: &[(String, f64)], texts: &[&str]) -> Vec<f64> {
    let mut lengths = Vec::with_capacity(texts.len());
    let mut hits = Vec::new();
    let mut counts = vec![0_u32; query.len()];
    for (index, text) in texts.iter().enumerate() {
        let mut length = 0.0;
        each_term(text, |term| {
            length += 1.0;
            let place = query.iter().position(|(wanted, _)| wanted == term);
            if let Some(count) = place.and_then(|place| counts.get_mut(place)) {
                *count = count.saturating_add(1);
            }
        });
        lengths.push(length);
        for ((_, weight), count) in query.iter().zip(&mut counts).filter(|(_, count)| **count > 0) {
            hits.push((index, *weight, f64::from(std::mem::take(count))));
        }
    }

    let mean = lengths.iter().sum::<f64>() / lengths.len() as f64;
    let mut scores = vec![0.0; texts.len()];
    for (index, weight, count) in hits {
        if let (Some(score), Some(length)) = (scores.get_mut(index), lengths.get(index)) {
            let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / mean);
            *score += weight * count * (SATURATION + 1.0) / (count + damping);
        }
    }
    scores
}
