//! Finds the lines in which right-to-left text, with no control character, can move other text.

use icu_properties::CodePointMapData;
use icu_properties::props::BidiClass;

/// Each is inert, and is to be drawn strictly from left to right.
pub(super) fn reordered_lines(text: &str) -> Vec<String> {
    text.split('\n').filter(|line| !line.is_ascii() && can_reorder(line)).map(crate::line).collect()
}

fn can_reorder(line: &str) -> bool {
    let mut has_right_to_left = false;
    let mut has_other = false;
    let mut arabic_numbers = 0;
    let mut previous = None;
    for class in line.chars().map(|c| CodePointMapData::<BidiClass>::new().get(c)) {
        match class {
            BidiClass::RightToLeft | BidiClass::ArabicLetter => has_right_to_left = true,
            BidiClass::LeftToRight | BidiClass::EuropeanNumber => has_other = true,
            BidiClass::ArabicNumber if previous != Some(class) => arabic_numbers += 1,
            _ => {}
        }
        previous = Some(class);
    }
    // Arabic-Indic numbers change places with each other even where there is no letter.
    arabic_numbers > 1 || (has_right_to_left && (has_other || arabic_numbers > 0))
}
