//! Removes the differences that someone who searches does not mean.

use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::props::{
    DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, Script,
};
use icu_properties::{CodePointMapData, CodePointSetData};

/// Scripts whose marks people leave out when they type. Elsewhere a mark makes another letter.
const OPTIONAL_MARKS: [Script; 6] = [
    Script::Latin,
    Script::Greek,
    Script::Cyrillic,
    Script::Arabic,
    Script::Hebrew,
    Script::Common,
];
const ARABIC_TATWEEL: char = '\u{640}';

/// `text` in compatibility form and lower case, without optional marks or invisible characters.
pub(crate) fn fold(text: &str) -> impl Iterator<Item = char> {
    let visible = text.chars().filter_map(|c| match c {
        // A zero-width space parts words, and a trade mark would decompose into letters.
        '\u{200B}' | '™' | '℠' => Some(' '),
        ARABIC_TATWEEL => None,
        _ if CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c) => None,
        _ => Some(c),
    });
    let mut drops_marks = true;
    let bare = DecomposingNormalizer::new_nfkd().normalize_iter(visible).filter(move |&c| {
        if is_mark(c) {
            return !drops_marks;
        }
        drops_marks = OPTIONAL_MARKS.contains(&script(c));
        true
    });
    ComposingNormalizer::new_nfc().normalize_iter(bare.flat_map(char::to_lowercase).flat_map(plain))
}

pub(crate) fn is_mark(c: char) -> bool {
    GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

pub(crate) fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}

/// Letters that Unicode does not decompose, as they are typed on a keyboard that lacks them.
fn plain(c: char) -> impl Iterator<Item = char> {
    let (first, second) = match c {
        'ß' => ('s', Some('s')),
        'æ' => ('a', Some('e')),
        'œ' => ('o', Some('e')),
        'þ' => ('t', Some('h')),
        'đ' | 'ð' => ('d', None),
        'ħ' => ('h', None),
        'ı' => ('i', None),
        'ł' => ('l', None),
        'ø' => ('o', None),
        'ς' => ('σ', None),
        _ => (c, None),
    };
    std::iter::once(first).chain(second)
}
