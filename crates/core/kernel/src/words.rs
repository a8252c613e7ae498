//! Words: the typed values of a block, which are compared byte for byte, and the strings that are
//! one word or a number.

use crate::limits::{WORD_BYTES, WORD_UNSPACED_CHARS};
use icu_properties::props::{DefaultIgnorableCodePoint, Script};
use icu_properties::{CodePointMapData, CodePointSetData};

const QUOTES: &str = "\"'`‘’‚“”„«»‹›";
const OPENING: &str = "([{<¿¡（［｛「『【《〈〔";
const CLOSING: &str = ")]}>）］｝」』】》〉〕.,;:!?…。，、；：！？．،؛؟।";
/// Punctuation of scripts without spaces, which has its space built in.
const WIDE_STOPS: &str = "。，、；：！？";
/// What may stand between the digits of a number.
const SEPARATORS: &str = ".,_'’/٫٬，．百千万萬億亿";
/// The most letters around the digits of an amount such as `USDC250`, unless they all follow.
const UNIT_LETTERS: usize = 4;
/// The most digits in a hexadecimal amount. More make an address or a hash.
const HEX_DIGITS: usize = 32;
const UNSPACED: [Script; 10] = [
    Script::Han,
    Script::Hiragana,
    Script::Katakana,
    Script::Bopomofo,
    Script::Yi,
    Script::Thai,
    Script::Lao,
    Script::Khmer,
    Script::Myanmar,
    Script::Tibetan,
];

/// Whether `value` is a run of whole words of `typed`. Its first word may shed opening quotes and
/// brackets, and its last word closing ones and closing punctuation.
pub fn is_typed_value(typed: &str, value: &str) -> bool {
    let words = words(typed);
    let ends_a_word = |end: usize| {
        let before = words.partition_point(|(start, _)| *start < end);
        let last = before.checked_sub(1).and_then(|index| words.get(index));
        let shed = last.and_then(|(start, word)| word.get(end - start..));
        shed.is_some_and(|shed| shed.chars().all(closes))
    };
    let mut starts = words.iter().flat_map(|(start, word)| {
        let shed = word.len() - word.trim_start_matches(opens).len();
        word.char_indices().take_while(move |(at, _)| *at <= shed).map(move |(at, _)| start + at)
    });
    !value.is_empty()
        && starts.any(|start| {
            let end = start + value.len();
            typed.get(start..end) == Some(value) && ends_a_word(end)
        })
}

/// The words of `text` with all that they could shed removed. The cores of a typed value are a run
/// of its block's cores, so an index of them finds every block worth checking.
pub fn cores(text: &str) -> impl Iterator<Item = &str> {
    words(text).into_iter().map(|(_, word)| word.trim_matches(|c| opens(c) || closes(c)))
}

/// Whether `text` is too short and plain to hold a sentence. What cannot be seen could hide one.
pub fn is_one_word(text: &str) -> bool {
    let is_invisible = |c| CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c);
    // The blank Braille pattern is drawn as a space.
    let parts_words = |c: char| c.is_whitespace() || c.is_control() || c == '\u{2800}';
    text.len() <= WORD_BYTES
        && !text.chars().any(|c| parts_words(c) || is_invisible(c))
        && text.chars().filter(|c| unspaced_script(*c, None).is_some()).count()
            <= WORD_UNSPACED_CHARS
}

/// Whether a tool could take `text` for an amount: digits of any script with separators or an
/// exponent, and around them signs, brackets and a currency or unit.
pub fn reads_as_number(text: &str) -> bool {
    if is_hexadecimal_number(text) {
        return true;
    }
    let from_first = text.trim_start_matches(|c: char| !c.is_numeric());
    let digits = from_first.trim_end_matches(|c: char| !c.is_numeric());
    let (before, after) = (text.strip_suffix(from_first), from_first.strip_prefix(digits));
    let letters =
        |affix: Option<&str>| affix.unwrap_or_default().matches(char::is_alphabetic).count();
    // `INV-1042` is a name, and `EUR1042` an amount.
    let is_joined = before.is_some_and(|it| it.ends_with(['-', '_', '/', '#']));
    let is_name = (letters(before) > 0 && is_joined) || text.contains('@');
    let is_plain = digits.chars().all(|c| c.is_numeric() || SEPARATORS.contains(c));
    let is_unit =
        letters(before) == 0 && after.is_some_and(|it| it.chars().all(char::is_alphabetic));
    !digits.is_empty()
        && !is_name
        && (is_unit || letters(before) + letters(after) <= UNIT_LETTERS)
        && (is_plain || digits.parse::<f64>().is_ok())
}

/// Such as `0x1F`, which many tools take for 31.
fn is_hexadecimal_number(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")).is_some_and(|digits| {
        (1..=HEX_DIGITS).contains(&digits.len()) && digits.bytes().all(|it| it.is_ascii_hexdigit())
    })
}

fn opens(c: char) -> bool {
    !c.is_alphanumeric() && (QUOTES.contains(c) || OPENING.contains(c))
}

fn closes(c: char) -> bool {
    !c.is_alphanumeric() && (QUOTES.contains(c) || CLOSING.contains(c))
}

/// Each word with its offset. Words end at white space, where a script that is written without
/// spaces begins or ends, and after such a script's punctuation unless it stands between digits.
fn words(text: &str) -> Vec<(usize, &str)> {
    let mut words = Vec::new();
    let mut open: Option<(usize, Option<Script>)> = None;
    let (mut before_last, mut last) = (' ', ' ');
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        let script = unspaced_script(c, open.and_then(|(_, script)| script));
        let follows_stop = !last.is_ascii() && WIDE_STOPS.contains(last);
        let is_break =
            c.is_whitespace() || (follows_stop && !(before_last.is_numeric() && c.is_numeric()));
        (before_last, last) = (last, c);
        if let Some((start, _)) = open.take_if(|(_, was)| is_break || *was != script) {
            words.extend(text.get(start..at).map(|word| (start, word)));
        }
        if !c.is_whitespace() {
            open.get_or_insert((at, script));
        }
    }
    words
}

fn unspaced_script(c: char, previous: Option<Script>) -> Option<Script> {
    if c.is_ascii() {
        return None;
    }
    let script = CodePointMapData::<Script>::new().get(c);
    // Combining marks and the kana's length marks belong to the letter before them.
    if script == Script::Inherited || matches!(c, 'ー' | 'ｰ' | 'ﾞ' | 'ﾟ') {
        return previous;
    }
    UNSPACED.contains(&script).then_some(script)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_and_runs_are_typed() {
        for (typed, value) in [
            ("Mail bob@example.com.au, please", "bob@example.com.au"),
            ("Mail bob@example.com.au, please", "bob@example.com.au, please"),
            ("say (\"see you soon!\")", "see you soon"),
            ("say (\"see you soon!\")", "\"see you soon!\""),
            ("Bo <bo@example.com>", "bo@example.com"),
            ("two  spaces\nand a line", "two  spaces\nand"),
            ("ab ab ab c", "ab ab c"),
            ("请发给bo@example.com。", "bo@example.com"),
            ("邮箱：bo@example.com", "bo@example.com"),
            ("发给a@example.com、b@example.com", "a@example.com"),
            ("发给a@example.com、b@example.com", "b@example.com"),
            ("电话：5550100", "5550100"),
            ("コーヒーを飲む", "コーヒー"),
            ("ส่งถึงbo@example.com", "bo@example.com"),
        ] {
            assert!(is_typed_value(typed, value), "{value:?} in {typed:?}");
            let (all, run): (Vec<_>, Vec<_>) = (cores(typed).collect(), cores(value).collect());
            assert!(all.windows(run.len()).any(|window| window == run), "cores of {value:?}");
        }
    }

    #[test]
    fn parts_of_words_and_other_bytes_are_not() {
        for (typed, value) in [
            ("Mail bob@example.com.au, please", "bob@example.com"),
            ("Mail bob@example.com", "ob@example.com"),
            ("Mail bob@example.com", "Bob@example.com"),
            ("Mail bob@example.com now", "bob@example.com "),
            ("Mail bob@example.com", " bob@example.com"),
            ("pay 1,000.50 now", "1"),
            ("pay -5 or .5", "5"),
            ("two  spaces", "two spaces"),
            ("caf\u{e9}", "cafe\u{301}"),
            ("cafe\u{301}", "cafe"),
            ("我下周去京都开会", "京都"),
            ("付1，000元", "1"),
            ("付1，000元", "000"),
            ("anything", ""),
        ] {
            assert!(!is_typed_value(typed, value), "{value:?} in {typed:?}");
        }
    }
}
