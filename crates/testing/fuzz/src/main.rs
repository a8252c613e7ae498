//! libFuzzer's entry. `run`, beside this crate's manifest, builds and starts it.

#![no_main]

use permit_fuzz::{TARGETS, Target};
use std::sync::LazyLock;

static CHOSEN: LazyLock<Option<Target>> = LazyLock::new(|| {
    let wanted = std::env::var("PERMIT_FUZZ").ok()?;
    TARGETS.iter().find(|(name, _)| *name == wanted).map(|(_, target)| *target)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let ran = CHOSEN.map(|target| target(input));
    assert!(
        matches!(ran, Some(Ok(_))),
        "PERMIT_FUZZ names no target, or its set-up failed: {ran:?}"
    );
});
