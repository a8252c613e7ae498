//! Whether a text is English, and whether it is negated in another language.

use crate::question::Question;
use crate::vocabulary::RECORDS;
use permit_search::terms;

/// Frequent in English, and rare elsewhere.
#[rustfmt::skip]
const ENGLISH: &[&str] = &[
    "the", "is", "are", "were", "has", "have", "been", "and", "your", "you", "it", "this", "that",
    "with", "there", "our", "they", "from", "please", "contains", "includes",
];

#[rustfmt::skip]
const NEGATIONS: &[&str] = &[
    "nicht", "kein", "keine", "keinen", "keinem", "keiner", "nie", "niemals", "ohne", "ne", "pas",
    "jamais", "aucun", "aucune", "sans", "nunca", "sin", "ningún", "ninguna", "não", "nao", "sem",
    "nem", "senza", "nessun", "nessuna", "niet", "geen", "nooit", "zonder", "ikke", "inte", "ej", "ei",
    "älä", "není", "bez", "не", "нет", "ні", "без", "нельзя", "değil", "yok", "tidak", "bukan",
    "jangan", "belum", "không", "đừng", "chưa", "δεν", "μην", "لا", "ليس", "لم", "لن", "לא", "אל",
    "אין", "नहीं", "मत",
];
/// These are written as part of a longer word, or with no space around them.
#[rustfmt::skip]
const JOINED_NEGATIONS: &[&str] = &[
    "不", "未", "没", "沒", "勿", "无法", "無法", "ない", "ません", "なかっ", "않", "마세요", "없", "ไม่",
    "อย่า",
];

/// Whether a sentence is recognisably English, or has no word that the question leaves unknown.
/// `known` are more such words.
pub(crate) fn is_understood(question: &Question<'_>, sentence: &str, known: &[String]) -> bool {
    let words = terms(sentence);
    let is_participle = |word: &str| word.len() > 5 && word.is_ascii() && word.ends_with("ed");
    let is_known = |word: &String| {
        known.contains(word)
            || question.look_up(word).is_some()
            || RECORDS.iter().any(|(names, _)| names.contains(&word.as_str()))
            || !word.contains(char::is_alphabetic)
    };
    words.iter().any(|word| ENGLISH.contains(&word.as_str()) || is_participle(word))
        || words.iter().all(is_known)
}

/// Whether it has a negation of another language than English. Where in a sentence that stands
/// says nothing of what it denies.
pub(crate) fn has_foreign_negation(text: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_punctuation() || "¡¿«»„“”".contains(c);
    let is_negation =
        |word: &str| NEGATIONS.contains(&word) || word.starts_with("n'") || word.starts_with("n’");
    text.to_lowercase().split_whitespace().any(|word| is_negation(word.trim_matches(is_edge)))
        || (!text.is_ascii() && JOINED_NEGATIONS.iter().any(|mark| text.contains(mark)))
}

/// Whether it is all Chinese or Japanese, whose negations are few and are known here.
pub(crate) fn is_han_or_kana(text: &str) -> bool {
    let mut letters = text.chars().filter(|c| c.is_alphabetic());
    letters.all(|c| matches!(c, '\u{3040}'..='\u{30FF}' | '\u{4E00}'..='\u{9FFF}'))
}
