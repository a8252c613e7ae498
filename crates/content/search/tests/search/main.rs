mod fragments;
mod parts;

use permit_search::{QUERY_TERMS, TERM_BYTES, idf, query_terms, rank, terms};

/// The texts that match, best first.
fn search<'a>(query: &str, texts: &[&'a str]) -> Vec<&'a str> {
    let holding = |term: &String| texts.iter().filter(|text| terms(text).contains(term)).count();
    let weigh = |term| {
        let weight = idf(holding(&term) as u64, texts.len() as u64);
        (term, weight)
    };
    let query: Vec<_> = query_terms(query).into_iter().map(weigh).collect();
    let mut found: Vec<_> = rank(&query, texts).into_iter().zip(texts).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().filter(|(score, _)| *score > 0.0).map(|(_, text)| *text).collect()
}

#[test]
fn text_without_spaces_is_found() {
    let texts =
        ["我下周去京都开会", "请更新VPN配置", "コーヒーを飲む", "ฉันชอบกินข้าว", "서울에서 만나요"];
    for (query, index) in [
        ("京都", 0),
        ("京都会议", 0),
        ("会", 0),
        ("配置", 1),
        ("vpn", 1),
        ("ＶＰＮ", 1),
        ("ｺｰﾋｰ", 2),
        ("ข้าว", 3),
        ("서울", 4),
    ] {
        assert_eq!(search(query, &texts), [texts[index]], "{query}");
    }
}

#[test]
fn a_pair_is_one_word_and_a_sentence_may_hold_words_of_one_character() {
    let texts = ["北京很大", "京都很美", "猫很可爱"];
    assert_eq!(search("京都", &texts), ["京都很美"]);
    assert_eq!(search("我的猫叫什么", &texts), ["猫很可爱"]);
    assert_eq!(search("去京都吗", &texts), ["京都很美", "北京很大"]);
    assert_eq!(query_terms("京都 猫 东京"), ["京都", "猫", "东京"]);
}

#[test]
fn word_order_and_query_syntax_mean_nothing() {
    let texts = ["likes green tea", "rock and roll", "green paint"];
    for query in ["tea green", "\"tea green", "tea -green", "tea* green^2", "(tea) NOT:green"] {
        assert_eq!(search(query, &texts), ["likes green tea", "green paint"], "{query}");
    }
    assert_eq!(search("AND", &texts), ["rock and roll"]);
    assert!(query_terms("\" - * ()").is_empty());
}

#[test]
fn case_accents_and_invisible_characters_are_folded() {
    for (text, folded) in [
        ("Café cafe\u{301} CAFÉ", "cafe cafe cafe"),
        ("Straße STRAẞE Łódź Søren İstanbul Việt", "strasse strasse lodz soren istanbul viet"),
        ("ΟΔΌΣ οδός Ёлка", "οδοσ οδοσ елка"),
        ("مُحَمَّد שָׁלוֹם", "محمد שלום"),
        ("ﬁle 𝐁𝐨𝐥𝐝 pass\u{AD}word a\u{200B}b Acme™", "file bold password a b acme"),
        ("bo@example.com’s 3½ ☕\u{FE0F}", "bo example com s 31 2 ☕"),
    ] {
        assert_eq!(terms(text).join(" "), folded);
    }
}

#[test]
fn marks_that_make_another_letter_are_kept() {
    assert_eq!(terms("किताब कताब"), ["किताब", "कताब"]);
    assert_eq!(terms("か\u{3099}き"), ["が", "がき", "き"]);
    assert_eq!(terms("ข้าว"), ["ข้", "ข้า", "า", "าว", "ว"]);
}

#[test]
fn every_character_gives_terms_that_are_short_and_never_syntax() {
    let all: String = ('\0'..'\u{20000}').chain('\u{E0000}'..'\u{E0200}').collect();
    let long = ["A", "é", "ж", "\u{E49}"].map(|piece| format!(" ก{}ก", piece.repeat(200))).concat();
    let found = terms(&(all + &long));
    assert!(found.len() > 50_000);
    for term in found {
        assert!((1..=TERM_BYTES).contains(&term.len()), "{term:?}");
        let allowed = |c: char| !c.is_ascii() || c.is_ascii_lowercase() || c.is_ascii_digit();
        assert!(term.chars().all(allowed), "{term:?}");
    }
    assert_eq!(terms(&"A".repeat(200)), terms(&"á".repeat(200)));
}

#[test]
fn a_long_query_keeps_its_rare_words_and_both_ends() {
    let filler: Vec<_> = (0..100).map(|n| format!("w{n:02}")).collect();
    let (start, end) = filler.split_at(50);
    let chosen = query_terms(&format!("the {} passport {} of", start.join(" "), end.join(" ")));
    assert_eq!(chosen.len(), QUERY_TERMS);
    for (term, kept) in [("passport", true), ("w00", true), ("w99", true), ("w40", false)] {
        assert_eq!(chosen.iter().any(|chosen| chosen == term), kept, "{term}");
    }
    assert_eq!(query_terms("the tea, The TEA"), ["the", "tea"]);
}

#[test]
fn scores_are_bm25() {
    assert!((idf(1, 3) - (8.0_f64 / 3.0).ln()).abs() < 1e-12);
    assert!(idf(5, 5) > 0.0 && idf(9, 5) > 0.0);
    let scores = rank(&[("tea".into(), 2.0)], &["tea tea pot", "tea", "no match"]);
    for (score, expected) in scores.into_iter().zip([8.8 / 3.65, 4.4 / 1.75, 0.0]) {
        assert!((score - expected).abs() < 1e-12, "{score} {expected}");
    }
    assert_eq!(rank(&[("tea".into(), 1.0)], &["", "--"]), [0.0, 0.0]);
}
