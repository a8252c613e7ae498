//! The agent's words, streamed.

use permit_display::{Prose, Style, preview};

fn drawn<'a>(pieces: impl IntoIterator<Item = &'a str>, columns: Option<usize>) -> String {
    let mut prose = Prose::new(Style::Plain, columns);
    pieces.into_iter().map(|piece| prose.push(piece)).collect::<String>() + &prose.finish()
}

#[test]
fn it_is_wrapped_at_words_and_keeps_its_paragraphs() {
    let text = "\nOne two three four\r\n\n\n\n  - five ⚠\u{FE0F} \n\n";
    assert_eq!(drawn([text], Some(18)), "» One two three\n» four\n» \n»   - five ⚠\n");
    assert_eq!(drawn([" \n"], None), "");
}

#[test]
fn a_word_appears_as_soon_as_it_is_whole() {
    let mut prose = Prose::new(Style::Plain, None);
    let shown = ["Hel", "lo wor", "ld 京都"].map(|piece| prose.push(piece));
    assert_eq!(shown, ["", "» Hello", " world 京"]);
}

#[test]
fn no_text_and_no_cut_draws_a_row_without_the_mark() {
    let text = format!(
        "━━ Decision p1 ━━\n{}\rNotice: done\u{1b}[2J\u{9b}1A\u{8}\u{2028}\u{202e} p\u{430}ypal.example \
         {}{}e\u{301}{}",
        preview("a", Style::Plain),
        "x".repeat(200),
        " ".repeat(200),
        "京".repeat(90),
    );
    for columns in [40, 80] {
        let whole = drawn([text.as_str()], Some(columns));
        for row in whole.lines() {
            let width: usize = row.chars().map(|c| 1 + usize::from(c == '京')).sum();
            assert!(row.starts_with("» ") && width < columns, "{row}");
            assert!(
                !row.contains(|c: char| c.is_control() || "━\u{2028}\u{202e}\u{430}".contains(c))
            );
        }
        for (cut, _) in text.char_indices() {
            let (head, tail) = text.split_at(cut);
            assert_eq!(drawn([head, tail], Some(columns)), whole);
        }
    }
}
