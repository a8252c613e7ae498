//! Finds who signed each of many records, in batches and on every core.

use ed25519_dalek::{Signature, VerifyingKey, verify_batch};
use permit_base::crypto::verifies;
use std::thread::{Builder, available_parallelism, scope};

/// Fewer than this are not worth a thread.
const SHORTEST_RUN: usize = 128;

pub(super) struct SignedRecord {
    pub bytes: Vec<u8>,
    pub signature: Vec<u8>,
}

/// For each record, its signer's place among `keys`.
pub(super) fn signers(keys: &[VerifyingKey], records: &[SignedRecord]) -> Vec<Option<usize>> {
    let cores = available_parallelism().map_or(1, usize::from);
    let mut runs = records.chunks(records.len().div_ceil(cores).max(SHORTEST_RUN));
    let own = runs.next().unwrap_or_default();
    scope(|scope| {
        let start = |run| (run, Builder::new().spawn_scoped(scope, move || of_run(keys, run)));
        let others = Vec::from_iter(runs.map(start));
        let mut signers = of_run(keys, own);
        for (run, thread) in others {
            let found = thread.ok().and_then(|thread| thread.join().ok());
            signers.extend(found.unwrap_or_else(|| of_run(keys, run)));
        }
        signers
    })
}

/// A batch admits what the strict check refuses only if the key's own holder crafted it.
fn of_run(keys: &[VerifyingKey], run: &[SignedRecord]) -> Vec<Option<usize>> {
    let signer =
        |it: &SignedRecord| keys.iter().position(|key| verifies(key, &it.bytes, &it.signature));
    let first = run.first().and_then(signer);
    match first.and_then(|place| keys.get(place)) {
        Some(key) if signed_all(key, run) => vec![first; run.len()],
        _ => run.iter().map(signer).collect(),
    }
}

fn signed_all(key: &VerifyingKey, run: &[SignedRecord]) -> bool {
    let signatures = run.iter().map(|record| Signature::from_slice(&record.signature));
    let Ok(signatures) = signatures.collect::<Result<Vec<_>, _>>() else { return false };
    let messages = Vec::from_iter(run.iter().map(|record| &*record.bytes));
    verify_batch(&messages, &signatures, &vec![*key; run.len()]).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use ed25519_dalek::{Signer, SigningKey};

    #[test]
    fn each_record_gets_its_own_signer_wherever_it_falls_in_a_batch() {
        let secrets = [1, 2, 3].map(|seed| SigningKey::from_bytes(&[seed; 32]));
        let keys = [&secrets[0], &secrets[1]].map(SigningKey::verifying_key);
        for odd in [0, 1, SHORTEST_RUN, 2 * SHORTEST_RUN - 1] {
            for (secret, length, signer) in
                [(0, 64, Some(0)), (1, 64, Some(1)), (2, 64, None), (0, 63, None)]
            {
                let records = Vec::from_iter((0..2 * SHORTEST_RUN).map(|place| {
                    let (secret, length) = if place == odd { (secret, length) } else { (0, 64) };
                    let bytes = place.to_be_bytes().to_vec();
                    SignedRecord {
                        signature: secrets[secret].sign(&bytes).to_bytes()[..length].into(),
                        bytes,
                    }
                }));
                let mut expected = vec![Some(0); records.len()];
                expected[odd] = signer;
                assert_eq!(signers(&keys, &records), expected);
            }
        }
    }
}
