//! A memory's log records, checkpoints and signed heads.

use crate::Result;
use permit_store::rewritten;

pub fn check(input: &[u8]) -> Result<bool> {
    let Some(once) = rewritten(input) else { return Ok(false) };
    assert_eq!(rewritten(&once), Some(once));
    Ok(true)
}

#[test]
fn what_a_release_wrote_loses_nothing() {
    let decision = include_bytes!("../seeds/records/decided");
    for seed in [&decision[..], include_bytes!("../seeds/records/head")] {
        assert_eq!(rewritten(seed).unwrap(), seed);
    }
}
