//! What tidying makes of one text. Its word lists are mostly English: other text is only compared.

/// They add nothing to a statement.
const FILLERS: &[&str] = &["a", "an", "the", "also", "just", "please", "really", "very"];
#[rustfmt::skip]
const NEGATIONS: &[&str] = &[
    "no", "not", "never", "cannot", "longer", "anymore", "do", "does", "don't", "doesn't", "isn't",
    "aren't", "can't", "won't", "nicht", "kein", "keine", "keinen", "nie", "pas", "jamais", "nunca",
    "不", "没",
];
/// The negations that only go along with another.
const HELPERS: &[&str] = &["do", "does", "longer", "anymore"];
/// They say that a value changed, and are no part of it.
const CHANGES: &[&str] = &["now", "new", "currently", "current"];
const OWNERS: &[&str] = &["my", "our", "of"];
/// Verbs that have one object at a time.
const VERBS: &[[&str; 2]] = &[
    ["live", "in"],
    ["lives", "in"],
    ["work", "at"],
    ["works", "at"],
    ["work", "for"],
    ["works", "for"],
];
const SUBJECT_WORDS: usize = 6;
const VALUE_WORDS: usize = 6;

/// The terms of a text in order, apart from its negations, and whether it has any.
pub(super) fn terms(text: &str) -> (Vec<String>, bool) {
    let (mut terms, mut negated) = (Vec::new(), false);
    for word in text.split_whitespace().map(plain) {
        // An address or a number is one term, so that a near miss is no match.
        let parts = match word.is_ascii() || is_exact(&word) {
            true => vec![word],
            false => permit_search::terms(&word),
        };
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            if NEGATIONS.contains(&&*part) {
                negated |= !HELPERS.contains(&&*part);
            } else if is_exact(&part) {
                terms.push(part);
            } else if !FILLERS.contains(&&*part) {
                terms.push(permit_search::stem(&part).into_owned());
            }
        }
    }
    (terms, negated)
}

/// Whether it holds a number or an address.
pub(super) fn is_exact(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit() || c == '@') || word.contains("://")
}

/// What a text such as "My dentist is Dr. Okafor" gives a value to, and the kind of that value.
/// Two texts with one slot are unlikely to be true at once.
pub(super) fn slot(text: &str) -> Option<String> {
    let written: Vec<&str> = text.split_whitespace().collect();
    let is_noise = |word: &str| FILLERS.contains(&word) || CHANGES.contains(&word);
    let words = written.iter().map(|word| (plain(word), *word)).filter(|it| !is_noise(&it.0));
    let (words, written): (Vec<String>, Vec<&str>) = words.unzip();
    let (end, link) = (0..=SUBJECT_WORDS).find_map(|at| link_at(&words, &written, at))?;
    let (subject, value) = (words.get(..end)?, written.get(end..)?);
    if value.len() > VALUE_WORDS || words.iter().any(|word| NEGATIONS.contains(&word.as_str())) {
        return None;
    }
    let kind = match value.first()? {
        _ if value.iter().any(|word| word.contains('@')) => "address",
        _ if value.iter().any(|word| word.contains("://")) => "link",
        _ if value.iter().any(|word| is_exact(word)) => "number",
        first if first.starts_with(char::is_uppercase) => "name",
        _ => "words",
    };
    let is_owned = |word: &String| OWNERS.contains(&word.as_str()) || word.ends_with("'s");
    let (is_owned, is_exact) = (subject.iter().any(is_owned), !matches!(kind, "name" | "words"));
    // "Ana is tall" and "Ana is a nurse" agree, and so do two lines of one speaker.
    let is_single = match link {
        Link::Verb => kind == "name",
        Link::Colon => is_exact && subject.len() > 1,
        Link::Is if kind == "words" => is_owned && subject.len() > 3 && value.len() == 1,
        Link::Is => is_owned || subject.len() > 2,
    };
    let subject = subject.iter().filter(|word| !matches!(word.as_str(), "is" | "are" | "="));
    let subject: Vec<_> = subject.map(|word| permit_search::stem(word)).collect();
    is_single.then(|| format!("{} {kind}", subject.join(" ")))
}

enum Link {
    Is,
    Verb,
    Colon,
}

/// Where the value starts, if this word joins a subject to it.
fn link_at(words: &[String], written: &[&str], at: usize) -> Option<(usize, Link)> {
    let (word, next) = (words.get(at)?.as_str(), words.get(at + 1)?.as_str());
    match word {
        "is" | "are" | "=" if at > 0 => Some((at + 1, Link::Is)),
        _ if at > 0 && VERBS.contains(&[word, next]) => Some((at + 2, Link::Verb)),
        _ => written.get(at)?.ends_with(':').then_some((at + 1, Link::Colon)),
    }
}

/// In lower case, with no quotes, brackets or closing punctuation around it.
pub(super) fn plain(word: &str) -> String {
    let word = word.trim_start_matches(['"', '\'', '“', '‘', '(', '[', '<']);
    let closing = ['"', '\'', '”', '’', ')', ']', '>', '.', ',', ';', ':', '!', '。'];
    word.trim_end_matches(closing).replace('’', "'").to_lowercase()
}
