//! Making arguments fit their tool: the owner's fixed values, and numbers written the other way.

use crate::schema::Place;
use crate::{Arguments, Tool};
use serde_json::Value;

/// Whole numbers of this many digits fit 64 bits.
const WHOLE_DIGITS: usize = 18;
/// A double gives back any decimal of this many digits.
const DECIMAL_DIGITS: usize = 15;

/// Converts what the schema wants as the other type, and then adds the fixed arguments.
pub(crate) fn fit(tool: Tool<'_>, arguments: &mut Arguments) {
    convert_members(&Place::root(&tool.definition.schema), arguments);
    arguments.extend(tool.fixed().map(|(name, value)| (name.clone(), value.clone())));
}

fn convert_members(place: &Place<'_>, members: &mut Arguments) {
    members.iter_mut().for_each(|(key, member)| convert(&place.member(key), member));
}

fn convert(place: &Place<'_>, value: &mut Value) {
    let takes_numbers = || place.names_type("number") || place.names_type("integer");
    match value {
        Value::Object(members) => convert_members(place, members),
        Value::Array(elements) => {
            let elements = elements.iter_mut().enumerate();
            elements.for_each(|(index, element)| convert(&place.element(index), element));
        }
        Value::Number(number) if place.names_type("string") && !takes_numbers() => {
            let text = number.to_string();
            if shortest_digits(&text).is_some() {
                *value = Value::String(text);
            }
        }
        Value::String(text) if takes_numbers() && !place.names_type("string") => {
            if let Some(number) = shortest_digits(text).and_then(|digits| digits.parse().ok()) {
                *value = Value::Number(number);
            }
        }
        _ => {}
    }
}

/// The text without the zeros that end its fraction, if it is a number in plain digits that JSON
/// writes back the same. `007`, `+1` and `1e3` are not.
fn shortest_digits(text: &str) -> Option<&str> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    if !is_digits(whole) || !is_digits(fraction) || (whole != "0" && whole.starts_with('0')) {
        return None;
    }
    let sign = text.len() - unsigned.len();
    match fraction.trim_end_matches('0') {
        "" if sign > 0 && whole == "0" => None,
        "" => text.get(..sign + whole.len()).filter(|_| whole.len() <= WHOLE_DIGITS),
        // JSON writes these with an exponent.
        fraction if whole == "0" && fraction.starts_with("0000") => None,
        fraction if whole.len() + fraction.len() > DECIMAL_DIGITS => None,
        fraction => text.get(..sign + whole.len() + 1 + fraction.len()),
    }
}
