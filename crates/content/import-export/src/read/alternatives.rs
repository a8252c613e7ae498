//! One text for a mail's alternative bodies. They should say the same, but the plain one is often a stub,
//! and sometimes the HTML is only a picture.

use std::collections::HashSet;

const REST: &str = "Only in another version of this mail:";
/// Emphasis, quotes, bullets and the bars between cells, in which two versions differ as a rule.
const MARKUP: [char; 9] = ['*', '_', '"', '\'', '“', '”', '•', '|', '#'];
const PUNCTUATION: [char; 6] = ['.', ',', ';', ':', '!', '?'];

/// `plainer` if it has every word of `richer`, in order. Otherwise `richer`, which is what a mail program shows,
/// and then those lines of `plainer` that have a word which it lacks.
pub(super) fn merged(plainer: String, richer: String) -> String {
    let has_all = {
        let mut in_plainer = words(&plainer);
        words(&richer).all(|word| in_plainer.any(|other| other == word))
    };
    if has_all {
        return plainer;
    }
    let in_richer = HashSet::<_>::from_iter(words(&richer));
    let says_more = |line: &&str| words(line).any(|word| !in_richer.contains(&word));
    match Vec::from_iter(plainer.lines().filter(says_more)).join("\n") {
        rest if rest.is_empty() => richer,
        rest => format!("{richer}\n\n{REST}\n{rest}"),
    }
}

/// A figure is one word with its sign, unit and separators, and a sign that stands alone is a word too.
fn words(text: &str) -> impl Iterator<Item = String> {
    let lines = text.lines().map(|line| line.trim_start_matches(['>', ' ']));
    let words = lines.flat_map(str::split_whitespace).flat_map(|word| {
        let word = word.trim_start_matches(MARKUP);
        let word = word.trim_end_matches(|c| MARKUP.contains(&c) || PUNCTUATION.contains(&c));
        let is_figure = word.contains(char::is_numeric) && !word.contains("://");
        let is_whole = is_figure || word.chars().count() == 1;
        word.split(move |c: char| !is_whole && !c.is_alphanumeric())
    });
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}
