//! Estimates, with their 95% confidence intervals.

const Z: f64 = 1.959_963_984_540_054;

/// A simulated value, with its 95% confidence interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// Wilson's interval, which is of use even with no hits.
    pub(crate) fn of_count(hits: u64, trials: u64) -> Self {
        let value = hits as f64 / trials as f64;
        let spread = Z * Z / trials as f64;
        let centre = (value + spread / 2.0) / (1.0 + spread);
        let half = (spread * (value * (1.0 - value) + spread / 4.0)).sqrt() / (1.0 + spread);
        let low = if hits == 0 { 0.0 } else { centre - half };
        Self { value, low, high: if hits == trials { 1.0 } else { centre + half } }
    }

    /// The normal interval, from the sum of the hits' weights and the root of the sum of their
    /// squares. With no hits, nothing is known.
    pub(crate) fn of_weights(sum: f64, norm: f64, trials: u64) -> Self {
        if sum == 0.0 {
            return Self { value: 0.0, low: 0.0, high: 1.0 };
        }
        let (trials, value) = (trials as f64, sum / trials as f64);
        // Hits of equal weight show no variance, so one miss is always allowed for.
        let relative = ((norm / sum).powi(2) - 1.0 / trials).max(trials.powi(-2)).sqrt();
        let [value, low, high] =
            [0.0, -Z, Z].map(|errors| (value * (1.0 + errors * relative)).clamp(0.0, 1.0));
        Self { value, low, high }
    }

    /// Student's interval for the mean of eight runs or more.
    pub(crate) fn of_runs(runs: impl Iterator<Item = f64>) -> Self {
        let runs = Vec::from_iter(runs);
        let count = runs.len() as f64;
        let freedom = runs.len() as f64 - 1.0;
        let value = runs.iter().sum::<f64>() / count;
        let variance = runs.iter().map(|run| (run - value).powi(2)).sum::<f64>() / freedom;
        // The Cornish-Fisher expansion of the quantile.
        let quantile = Z
            + (Z.powi(3) + Z) / (4.0 * freedom)
            + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * freedom.powi(2));
        let half = quantile * (variance / count).sqrt();
        Self { value, low: value - half, high: value + half }
    }

    pub fn holds(&self, exact: f64) -> bool {
        self.is_near(exact, 1.0)
    }

    /// Whether `exact` is in the interval, once that is stretched by this factor.
    pub fn is_near(&self, exact: f64, stretch: f64) -> bool {
        let side = if exact < self.value { self.low } else { self.high };
        (exact - self.value).abs() <= stretch * (side - self.value).abs()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_intervals_are_the_textbooks() {
        let wilson = Estimate::of_count(81, 263);
        assert!((wilson.low - 0.2553).abs() < 1e-4 && (wilson.high - 0.3662).abs() < 1e-4);
        assert!((Estimate::of_count(0, 20).high - 0.1611).abs() < 1e-4);
        // The quantile is 2.3646 at seven degrees of freedom.
        let student = Estimate::of_runs((1..=8).map(f64::from));
        assert!((student.high - 4.5 - 2.3646 * 0.75_f64.sqrt()).abs() < 0.01);
        let weighted = Estimate::of_weights(50e-200, 50_f64.sqrt() * 1e-200, 100);
        assert!((weighted.high / 1e-200 - 0.598).abs() < 1e-3);
    }
}
