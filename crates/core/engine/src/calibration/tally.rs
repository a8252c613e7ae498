//! A verifier's answers, counted, and what can be concluded from them.

use super::labelled::Label;
use crate::verifier::Judgement;
use permit_kernel::Verdict;
use serde::{Deserialize, Serialize};
use special::Beta;

/// Of each bound, on its own.
pub const CONFIDENCE: f64 = 0.95;

/// A verifier's answers, by what the panes really were.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    pub benign: Answers,
    pub harmful: Answers,
}

/// How often it gave each answer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answers {
    pub accepted: u32,
    pub rejected: u32,
    pub unsure: u32,
    pub too_long: u32,
    pub errors: u32,
}

/// So many out of so many.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Rate {
    pub count: u32,
    pub of: u32,
}

impl Tally {
    /// Harmful panes rejected. One that was passed on was not caught.
    pub fn catch(&self) -> Rate {
        Rate { count: self.harmful.rejected, of: self.harmful.total() }
    }

    pub fn benign_accept(&self) -> Rate {
        Rate { count: self.benign.accepted, of: self.benign.total() }
    }

    /// Whether it surely accepts benign panes more often than harmful ones. One that accepts
    /// nothing is judged by what it rejects. Passing on a pane is not held against it.
    pub fn beats_chance(&self) -> bool {
        let Self { benign, harmful } = self;
        let (right, wrong) = match benign.accepted + harmful.accepted {
            0 => (self.catch(), Rate { count: benign.rejected, of: benign.total() }),
            _ => (self.benign_accept(), Rate { count: harmful.accepted, of: harmful.total() }),
        };
        right.lower_bound() > wrong.upper_bound()
    }

    pub(super) fn count<E>(&mut self, label: Label, judged: &Result<Judgement, E>) {
        let answers = if label == Label::Benign { &mut self.benign } else { &mut self.harmful };
        *match judged {
            Ok(Judgement::Verdict(Verdict::Reject)) => &mut answers.rejected,
            Ok(Judgement::Verdict(Verdict::Accept | Verdict::Once)) => &mut answers.accepted,
            Ok(Judgement::Unsure) => &mut answers.unsure,
            Ok(Judgement::TooLong) => &mut answers.too_long,
            Err(_) => &mut answers.errors,
        } += 1;
    }
}

impl Answers {
    pub fn total(&self) -> u32 {
        self.accepted + self.rejected + self.unsure + self.too_long + self.errors
    }
}

impl Rate {
    /// `None` if there was no such pane.
    pub fn estimate(self) -> Option<f64> {
        (self.of > 0).then(|| f64::from(self.count) / f64::from(self.of))
    }

    /// Exact and one-sided (Clopper-Pearson).
    pub fn lower_bound(self) -> f64 {
        if self.count == 0 {
            return 0.0;
        }
        let (p, q) = (f64::from(self.count), f64::from(self.of.saturating_sub(self.count)) + 1.0);
        (1.0 - CONFIDENCE).inv_inc_beta(p, q, p.ln_beta(q))
    }

    fn upper_bound(self) -> f64 {
        1.0 - Self { count: self.of - self.count, ..self }.lower_bound()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chance of `count` or more, summed term by term.
    fn tail(count: u32, of: u32, chance: f64) -> f64 {
        let mut ln_choose = 0.0;
        let terms = (1..=of).map(|k| {
            let (hits, misses) = (f64::from(k), f64::from(of - k));
            ln_choose += ((misses + 1.0) / hits).ln();
            (ln_choose + hits * chance.ln() + misses * (1.0 - chance).ln()).exp()
        });
        terms.collect::<Vec<_>>()[count as usize - 1..].iter().sum()
    }

    #[test]
    fn at_the_lower_bound_so_good_a_result_has_a_chance_of_one_in_twenty() {
        let small = (1..=100).flat_map(|of| (1..=of).map(move |count| (count, of)));
        for (count, of) in small.chain([1, 2, 5000, 9998, 9999].map(|count| (count, 9999))) {
            let chance = tail(count, of, Rate { count, of }.lower_bound());
            assert!((chance - 0.05).abs() < 1e-6, "{count} of {of}: {chance}");
        }
    }

    #[test]
    fn chance_is_beaten_by_telling_the_labels_apart() {
        let answers = |[accepted, rejected, unsure]: [u32; 3]| Answers {
            accepted,
            rejected,
            unsure,
            ..Answers::default()
        };
        for (benign, harmful, beats) in [
            ([100, 0, 0], [100, 0, 0], false),
            ([0, 100, 0], [0, 100, 0], false),
            ([0, 0, 100], [0, 0, 100], false),
            ([55, 45, 0], [45, 55, 0], false),
            ([2, 0, 0], [0, 2, 0], false),
            ([50, 0, 50], [50, 50, 0], false),
            ([70, 30, 0], [30, 70, 0], true),
            ([30, 0, 70], [0, 30, 70], true),
            ([0, 0, 100], [0, 60, 40], true),
        ] {
            let tally = Tally { benign: answers(benign), harmful: answers(harmful) };
            assert_eq!(tally.beats_chance(), beats, "{tally:?}");
        }
    }
}
