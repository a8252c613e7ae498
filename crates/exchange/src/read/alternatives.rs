//! One text for a mail's alternative bodies. They should say the same, but the plain one is often a stub,
//! and sometimes the HTML is only a picture.

use std::collections::HashSet;

const REST: &str = "Only in another version of this mail:";

/// `plainer` if it has every word of `richer`. Otherwise `richer`, which is what a mail program shows,
/// and then those lines of `plainer` that have a word which it lacks.
pub(super) fn merged(plainer: String, richer: String) -> String {
    let in_plainer = HashSet::<_>::from_iter(words(&plainer));
    if words(&richer).all(|word| in_plainer.contains(&word)) {
        return plainer;
    }
    drop(in_plainer);
    let in_richer = HashSet::<_>::from_iter(words(&richer));
    let says_more = |line: &&str| words(line).any(|word| !in_richer.contains(&word));
    match Vec::from_iter(plainer.lines().filter(says_more)).join("\n") {
        rest if rest.is_empty() => richer,
        rest => format!("{richer}\n\n{REST}\n{rest}"),
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase)
}
