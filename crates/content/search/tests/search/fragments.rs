//! Searching inside words.

use permit_search::Fragments;

#[test]
fn each_piece_must_be_in_the_text_whatever_its_case_and_accents() {
    for (query, text, is_found) in [
        ("accou", "My Accountant", true),
        ("dana@exa ount", "Accountant: dana@example.com", true),
        ("dana zeb", "Accountant: dana@example.com", false),
        ("ZURI", "in Zürich", true),
        ("моск", "в Москве", true),
        ("किता", "किताब", true),
        ("किता", "कताब", false),
        (" \u{AD}", "anything", false),
    ] {
        assert_eq!(Fragments::of(query).are_in(text), is_found, "{query} in {text}");
    }
}

#[test]
fn the_place_is_that_of_the_most_telling_piece_or_of_another_form() {
    for (query, text, shown) in [
        ("the accou", "the Straße of my Accountant", Some("Accou")),
        ("strass", "ﬁne Straße", Some("Straß")),
        ("cafe", "Le cafe\u{301}s", Some("cafe\u{301}")),
        ("pay", "Ana’s bill is paid.", Some("paid")),
        ("the invoices", "the invoice", Some("invoice")),
        ("zebra", "nothing", None),
    ] {
        let place = Fragments::of(query).place_in(text);
        assert_eq!(place.and_then(|place| text.get(place)), shown, "{query} in {text}");
    }
}
