//! Which numbers survive being parsed and written again.

/// A double keeps any decimal of this many digits.
const SAFE_DIGITS: usize = 15;
const LARGEST_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// Whether `text` is a JSON number that `serde_json` would write back with another value. An integer past
/// 64 bits always is, since it would come back as a float.
pub fn is_inexact(text: &str) -> bool {
    if text.len() <= SAFE_DIGITS && !text.contains(['e', 'E']) {
        return false;
    }
    let Some(written) = Decimal::of(text) else { return false };
    if !text.contains(['.', 'e', 'E']) {
        return text.parse::<i64>().is_err() && text.parse::<u64>().is_err();
    }
    let kept = text.parse().ok().and_then(serde_json::Number::from_f64);
    kept.and_then(|kept| Decimal::of(&kept.to_string())) != Some(written)
}

pub(crate) fn is_unsafe_integer(text: &str) -> bool {
    text.trim_start_matches('-').parse().is_ok_and(|size: u64| size > LARGEST_SAFE_INTEGER)
}

/// A number's size, as `0.DIGITS` times a power of ten. Equal sizes are equal.
#[derive(PartialEq)]
struct Decimal {
    digits: String,
    power: i64,
}

impl Decimal {
    /// `None` for what is no JSON number.
    fn of(text: &str) -> Option<Self> {
        let text = text.strip_prefix('-').unwrap_or(text);
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let parts = [whole, fraction, exponent.strip_prefix(['+', '-']).unwrap_or(exponent)];
        let is_digits =
            |part: &&str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
        if !parts.iter().all(is_digits) || (whole.len() > 1 && whole.starts_with('0')) {
            return None;
        }
        let all = [whole, fraction].concat();
        let significant = all.trim_start_matches('0');
        if significant.is_empty() {
            return Some(Self { digits: String::new(), power: 0 });
        }
        let shift = significant.len() as i64 - fraction.len() as i64;
        let power = exponent.parse().unwrap_or(i64::MAX).saturating_add(shift);
        Some(Self { digits: significant.trim_end_matches('0').into(), power })
    }
}
