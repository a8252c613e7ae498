//! A mail's `Date` header. mail-parser takes a zone that it does not know for UTC, which is another instant.

use mail_parser::DateTime;

/// The names that RFC 5322 defines, and `UTC` and `Z`.
const ZONES: [(&str, &[&str]); 6] = [
    ("+00:00", &["GMT", "UT", "UTC", "Z", "-0000"]),
    ("-04:00", &["EDT"]),
    ("-05:00", &["EST", "CDT"]),
    ("-06:00", &["CST", "MDT"]),
    ("-07:00", &["MST", "PDT"]),
    ("-08:00", &["PST"]),
];

/// In RFC 3339's form, or as it was written unless its zone was read rightly.
pub(super) fn normalized(written: &str) -> String {
    let date = DateTime::parse_rfc822(&format!("{}\n", written.trim()));
    let date = date.filter(|date| date.is_valid() && has_zone(written, date));
    date.map_or_else(|| written.to_owned(), |date| date.to_rfc3339())
}

fn has_zone(written: &str, date: &DateTime) -> bool {
    let is_behind = date.tz_before_gmt && (date.tz_hour, date.tz_minute) != (0, 0);
    let sign = if is_behind { '-' } else { '+' };
    let offset = format!("{sign}{:02}:{:02}", date.tz_hour, date.tz_minute);
    let mut after_time = written.split_whitespace().skip_while(|word| !word.contains(':')).skip(1);
    let Some(zone) = after_time.next() else { return false };
    let is_named = ZONES.iter().any(|(known, names)| *known == offset && names.contains(&zone));
    // In `GMT +2`, the name is not the zone.
    zone.replace(':', "") == offset.replace(':', "")
        || (is_named && after_time.next().is_none_or(|word| word.starts_with('(')))
}
