//! A community's entries, invitations, passes and checkpoints.

use crate::Result;
use ed25519_dalek::{Signer, SigningKey};
use permit_member::{Checkpoint, Entry, Invitation, Pass, Secret, WRITE_ENTRIES, hygiene};
use signed_note::{Note, Signature, key_id};
use std::sync::LazyLock;

const KEY: [u8; 32] = [7; 32];
/// It signed the invitation and the pass among the seeds, and none of the entries.
static ISSUER: LazyLock<Secret> = LazyLock::new(|| Secret::from_bytes(KEY));

pub fn check(input: &[u8]) -> Result<bool> {
    let text = String::from_utf8_lossy(input);
    let community = ISSUER.key();
    hygiene::warnings(&text);
    let is_other = [
        signed_note(input)
            .and_then(|note| Checkpoint::verify(&note, community))
            .inspect(|read| {
                let written = read.sign(&ISSUER).unwrap_or_default();
                assert_eq!(Checkpoint::verify(written.as_bytes(), community), Some(*read));
            })
            .is_some(),
        // The fuzzer can forge no signature, so it must not arrive at other terms than the seeds'.
        Pass::verify(&text, community, 0).inspect(|key| assert_eq!(*key, community)).is_ok(),
        Invitation::parse(&text)
            .inspect(|it| {
                assert_eq!(it.to_string(), String::from_iter(text.split_whitespace()));
                assert_eq!(it.clone().redeem(community, 0).map(|(_, grant)| grant.weight), Ok(1));
            })
            .is_some(),
    ];

    let Ok(entries) = Entry::parse_all(input, WRITE_ENTRIES) else {
        return Ok(is_other.contains(&true));
    };
    let mut written = Vec::new();
    for entry in entries {
        entry.write(&mut written);
        // Two encodings of one act would be two leaves.
        let anew = Entry::sign(&ISSUER, community, entry.chain, entry.act.clone(), None);
        assert_eq!(between_author_and_signature(&anew), between_author_and_signature(&entry));
        assert!(entry.verify(community).is_err());
    }
    assert_eq!(written, input);
    Ok(true)
}

fn between_author_and_signature(entry: &Entry) -> &[u8] {
    let record = entry.record();
    record.get(1 + 32..record.len().saturating_sub(64)).unwrap_or(record)
}

/// A server may sign any text.
fn signed_note(text: &[u8]) -> Option<Vec<u8>> {
    const NAME: &str = "permit-community";
    static SIGNER: LazyLock<SigningKey> = LazyLock::new(|| SigningKey::from_bytes(&KEY));
    let id = key_id(NAME, &[&[1], &ISSUER.key().0[..]].concat());
    let signature = Signature::new(NAME.into(), id, SIGNER.sign(text).to_vec()).ok()?;
    Some(Note::new(text, &[signature]).ok()?.to_bytes())
}
