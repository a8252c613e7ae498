//! The vectors were written by another implementation of the format.

use permit_member::*;
use serde_json::Value;

#[test]
fn each_vector_is_taken_or_refused_as_it_says() {
    let issuer = Secret::from_bytes([1; 32]);
    let (mut replica, mut promoted) = (Replica::in_memory(issuer.key()).unwrap(), Vec::new());
    for line in include_str!("../vectors.jsonl").lines() {
        let vector: Value = serde_json::from_str(line).unwrap();
        let [record, text] =
            ["record", "text"].map(|key| hex::decode(vector[key].as_str().unwrap()).unwrap());
        let (before, entry) =
            (replica.root(), Entry::parse(&record, &text).and_then(|it| it.verify(issuer.key())));
        // A refusal must change nothing even if its transaction goes on.
        let taken = replica.write(|replica| {
            Ok::<_, Error>(
                entry.clone().map_err(Error::from).and_then(|entry| replica.follow(&entry)),
            )
        });
        let (code, root) = match taken.unwrap() {
            Ok(_) => ("ok", vector["root"].as_str().unwrap_or_default().to_owned()),
            Err(Error::Refused(why)) => (why.code(), before.to_string()),
            Err(other) => panic!("{other}"),
        };
        assert_eq!(
            (code, replica.root().to_string()),
            (vector["expect"].as_str().unwrap(), root),
            "{}",
            vector["what"]
        );
        if !replica.search_promoted("modems", 5).unwrap().is_empty() {
            promoted.push(vector["what"].clone());
        }
        if let (Ok(entry), "ok") = (entry, code) {
            let secret = (1..4)
                .map(|seed| Secret::from_bytes([seed; 32]))
                .find(|it| it.key() == entry.author);
            let again =
                Entry::sign(&secret.unwrap(), issuer.key(), entry.chain, entry.act.clone(), None);
            assert_eq!(again.record(), record);
        }
    }
    assert_eq!(promoted, ["the promotion", "a spot check"]);
    assert_eq!(replica.in_state(ItemState::Gone, None, 5).unwrap()[0].text, None);
}

#[test]
fn no_part_of_a_page_is_misread() {
    let vector: Value =
        serde_json::from_str(include_str!("../vectors.jsonl").lines().nth(11).unwrap()).unwrap();
    let [record, text] =
        ["record", "text"].map(|key| hex::decode(vector[key].as_str().unwrap()).unwrap());
    let mut page = Vec::new();
    Entry::frame(&record, &text, &mut page);
    assert_eq!(Entry::parse_all(&page, 1).unwrap().len(), 1);
    assert_eq!(Entry::parse_all(&page.repeat(2), 1), Err(Refusal::Oversized));
    let community = Secret::from_bytes([1; 32]).key();
    for at in 1..page.len() {
        assert!(Entry::parse_all(&page[..at], 1).is_err());
        let mut changed = page.clone();
        changed[at] ^= 1;
        assert!(
            Entry::parse_all(&changed, 1)
                .and_then(|mut all| all.remove(0).verify(community))
                .is_err()
        );
    }
}
