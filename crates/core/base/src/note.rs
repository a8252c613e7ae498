//! C2SP signed notes: the text format in which a log's checkpoints are signed.

use crate::crypto::verifies;
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use signed_note::{Note, Signature, Verifier, VerifierList};

const ED25519: u8 = 1;

/// The text with a signature line under this key name. `None` if a note cannot hold the text.
pub fn sign(text: &[u8], name: &'static str, key: &SigningKey) -> Option<String> {
    let id = StrictVerifier { name, key: key.verifying_key() }.key_id();
    let signature = Signature::new(name.into(), id, key.sign(text).to_vec()).ok()?;
    String::from_utf8(Note::new(text, &[signature]).ok()?.to_bytes()).ok()
}

/// The text of a note, if one of the keys signed it under this name.
pub fn verify(
    note: &[u8],
    name: &'static str,
    keys: impl IntoIterator<Item = VerifyingKey>,
) -> Option<Vec<u8>> {
    let note = Note::from_bytes(note).ok()?;
    let verifier = |key| Box::new(StrictVerifier { name, key }) as Box<dyn Verifier>;
    note.verify(&VerifierList::new(keys.into_iter().map(verifier).collect())).ok()?;
    Some(note.text().into())
}

/// A key that checks signatures strictly, which the library's own verifier does not.
struct StrictVerifier {
    name: &'static str,
    key: VerifyingKey,
}

impl Verifier for StrictVerifier {
    fn name(&self) -> &str {
        self.name
    }

    fn key_id(&self) -> u32 {
        signed_note::key_id(self.name, &[&[ED25519], &self.key.as_bytes()[..]].concat())
    }

    fn verify(&self, message: &[u8], signature: &[u8]) -> bool {
        verifies(&self.key, message, signature)
    }
}
