//! Brings the forms of an English word together.

use crate::each_term;
use rust_stemmers::{Algorithm, Stemmer};
use std::borrow::Cow;

/// The stem of a term: Snowball's for English, after irregular forms. Only terms made of ASCII
/// letters are changed.
pub fn stem(term: &str) -> Cow<'_, str> {
    if term.bytes().all(|byte| byte.is_ascii_lowercase()) {
        Stemmer::create(Algorithm::English).stem(regular(term))
    } else {
        term.into()
    }
}

/// The stems under which to index `text`, in order.
pub fn stems(text: &str) -> Vec<String> {
    let mut stems = Vec::new();
    each_term(text, |term| stems.push(stem(term).into_owned()));
    stems
}

/// The place of `term`'s stem in `stems`. Stemming is slow, and keeps a word's first letter.
pub(crate) fn place_among(stems: &[String], term: &str) -> Option<usize> {
    let initial = regular(term).as_bytes().first();
    stems.iter().find(|wanted| wanted.as_bytes().first() == initial)?;
    let stem = stem(term);
    stems.iter().position(|wanted| *wanted == stem)
}

/// Forms that are as often another word, such as "left" and "rose", are not here.
#[rustfmt::skip]
fn regular(term: &str) -> &str {
    match term {
        "ate" | "eaten" => "eat", "became" => "become", "began" | "begun" => "begin",
        "bought" => "buy", "broke" | "broken" => "break", "brought" => "bring", "built" => "build",
        "came" => "come", "caught" => "catch", "children" => "child",
        "chose" | "chosen" => "choose", "drank" | "drunk" => "drink", "drew" | "drawn" => "draw",
        "drove" | "driven" => "drive", "fed" => "feed", "feet" => "foot", "felt" => "feel",
        "flew" | "flown" => "fly", "forgot" | "forgotten" => "forget", "fought" => "fight",
        "found" => "find", "froze" | "frozen" => "freeze", "gave" | "given" => "give",
        "goes" | "went" | "gone" => "go", "got" | "gotten" => "get", "grew" | "grown" => "grow",
        "heard" => "hear", "held" => "hold", "hid" | "hidden" => "hide", "kept" => "keep",
        "knew" | "known" => "know", "led" => "lead", "learnt" => "learn", "lent" => "lend",
        "lost" => "lose", "made" => "make", "meant" => "mean", "men" => "man", "met" => "meet",
        "paid" => "pay", "ran" => "run", "rode" | "ridden" => "ride", "said" => "say",
        "sang" | "sung" => "sing", "saw" | "seen" => "see", "sent" => "send",
        "slept" => "sleep", "sold" => "sell", "spent" => "spend", "spoke" | "spoken" => "speak",
        "stole" | "stolen" => "steal", "stood" => "stand", "swam" | "swum" => "swim",
        "taught" => "teach", "teeth" => "tooth", "thought" => "think",
        "threw" | "thrown" => "throw", "told" => "tell", "took" | "taken" => "take",
        "understood" => "understand", "woke" | "woken" => "wake", "women" => "woman",
        "won" => "win", "wore" | "worn" => "wear", "wrote" | "written" => "write",
        other => other,
    }
}
