//! The comparison as a test, which is the form that `cargo mutants` can run.

use permit_differential::{Comparison, QUICK_SEEDS};

#[test]
fn the_kernel_agrees_with_the_model() {
    let mut comparison = Comparison::start().unwrap();
    comparison.kept_cases().unwrap();
    comparison.seeds(QUICK_SEEDS).unwrap();
}

#[test]
fn the_protocol_agrees_with_the_model() {
    let mut comparison = Comparison::start().unwrap();
    comparison.protocol_seeds(QUICK_SEEDS).unwrap();
    assert!(comparison.steps() > 100_000);
}
