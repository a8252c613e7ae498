//! Inputs larger than the context.

use crate::rig::{CONTEXT, Rig, filler, program, says};
use permit_mock_model::Answer;
use serde_json::{Value, json};
use std::sync::{Arc, OnceLock};

const FACT: &str = "The code for the Lisbon locker is K4471 from today.\n";
const SEARCH: &str = "return ask(question, search('Lisbon locker'))";

/// The model writes these programs in turn, and reads well.
fn writing(programs: &'static [&'static str]) -> Rig {
    Rig::new(move |prompt| match prompt.wants_program {
        true => program(programs[prompt.tries.min(programs.len() - 1)]),
        false => prompt.word_after("locker is "),
    })
}

fn long_text() -> String {
    [filler(10_000), FACT.into(), filler(10_000)].concat()
}

fn ask_in_long_text(rig: &Rig) -> Option<String> {
    rig.query(json!({"question": "Lisbon locker code", "from": [rig.receive(&long_text())]}))
}

#[test]
fn a_program_finds_one_fact_in_a_store_of_a_hundred_contexts() {
    let rig = writing(&[SEARCH]);
    rig.receive("The Oslo locker is broken.");
    rig.receive(&long_text());
    for _ in 0..25 {
        rig.receive(&filler(4 * CONTEXT + 40));
    }
    assert_eq!(rig.query(json!({"question": "What opens it?"})).unwrap(), "K4471");
    assert_eq!(rig.prompts().len(), 2);
    let (read, verbatim) = rig.provenance();
    assert!(verbatim && read[0] == "u2" && read.len() <= 2, "{read:?}");
}

#[test]
fn a_program_lists_slices_and_computes_and_all_that_it_touched_is_recorded() {
    let rig = writing(&["let sum = 0, page = list();
        for (; page.length; page = list(page.at(-1).block))
            for (const b of page) if (b.text.startsWith('{')) sum += JSON.parse(slice(b.block)).n;
        return sum + Number(slice('r1', 6, 9))"]);
    rig.owner.add(&["Start 700 here".into()]).unwrap();
    for n in 1..=24 {
        rig.receive(&json!({"n": n, "pad": filler(400)}).to_string());
    }
    assert_eq!(rig.query(json!({"question": "sum", "kind": "number"})).unwrap(), "1000");
    let (read, verbatim) = rig.provenance();
    assert_eq!((read.len(), verbatim), (25, false));
}

#[test]
fn a_program_sees_only_the_named_blocks() {
    let rig = writing(&["let error; try { slice('u1') } catch (e) { error = e.message }
        return [error, search('secret').length, ...list().map(b => b.block)]"]);
    rig.receive("The secret.");
    assert_eq!(ask_in_long_text(&rig).unwrap(), r#"["there is no such block",0,"u2"]"#);
    assert_eq!(rig.provenance().0, ["u2"]);
}

#[test]
fn errors_and_printed_values_go_back_to_the_model() {
    let rig = writing(&["return serch('x')", "console.log('<|x|>', slice('u1', 0, 10))", SEARCH]);
    assert_eq!(ask_in_long_text(&rig).unwrap(), "K4471");
    let prompts = rig.prompts();
    assert!(prompts[1].last.contains("serch is not defined"), "{}", prompts[1].last);
    assert!(prompts[2].last.contains("< |x|> Line 00000\n"), "{}", prompts[2].last);
}

#[test]
fn when_programs_lead_nowhere_the_fixed_one_answers() {
    let useless: [(&[&str], &str); 6] = [
        (&["I cannot help with that."], "SyntaxError"),
        (&["return 'K0000'"], "a guess"),
        (&["return search('locker')"], "Those are passages"),
        (&["return ask(question, search('absent'))"], "no answer"),
        (&["for (;;);"], "too long"),
        (&["print(slice('u1'))"], "cut short"),
    ];
    for (programs, complaint) in useless {
        let rig = writing(programs);
        assert_eq!(ask_in_long_text(&rig).unwrap(), "K4471", "{programs:?}");
        // A program that was tried before ends the tries.
        let [_, told, fixed] = rig.prompts().try_into().ok().unwrap();
        assert!(told.last.contains(complaint) && !fixed.wants_program, "{}", told.last);
    }
}

#[test]
fn a_program_whose_result_is_of_the_wrong_kind_is_told_so() {
    let rig = writing(&["list(); return 'Ana'", "return 'ana@example.com'"]);
    let query = json!({"question": "who", "from": [rig.receive(&long_text())], "kind": "email"});
    assert_eq!(rig.query(query).unwrap(), "ana@example.com");
    assert!(rig.prompts()[1].last.contains("not one mail address"));
}

#[test]
fn sub_queries_end_at_the_limit_of_depth() {
    let rig = writing(&["return ask(question + ' again')"]);
    assert_eq!(ask_in_long_text(&rig).unwrap(), "K4471");
    let prompts = rig.prompts();
    assert_eq!(Vec::from_iter(prompts.iter().map(|it| it.wants_program)), [true, true, false]);
    assert!(prompts[2].last.contains("code again again\n"));
}

#[test]
fn a_program_cannot_outspend_the_limits_on_calls() {
    let rig = writing(&["for (;;) try { ask('more', 'text') } catch {}"]);
    assert_eq!(ask_in_long_text(&rig).unwrap(), "K4471");
    assert_eq!(rig.prompts().len(), 64 + 1);

    let rig = writing(&[
        "for (let i = 0; i <= 2000; i++) try { print() } catch {}; return list()[0].text",
    ]);
    assert_eq!(ask_in_long_text(&rig).unwrap(), "K4471");
    assert_eq!(rig.prompts().len(), 2);
}

#[test]
fn a_program_cannot_outspend_the_limit_on_tokens() {
    let rig = Rig::new(|prompt| match prompt.wants_program {
        true => program("for (;;) ask('more', 'text')"),
        false => prompt.word_after("locker is ").input_tokens(200_000),
    });
    ask_in_long_text(&rig);
    let asked = rig.prompts().iter().filter(|it| it.last.contains("Question: more")).count();
    assert_eq!(asked, 3);
}

#[test]
fn a_fact_is_found_wherever_the_text_is_cut() {
    let rig = writing(&["nonsense"]);
    for shift in (0..330).step_by(30) {
        let text =
            format!("{} {}{}", "é".repeat(2000 + shift / 2), FACT.trim_end(), " word".repeat(900));
        let query = json!({"question": "Lisbon code", "from": [rig.receive(&text)]});
        assert_eq!(rig.query(query).unwrap(), "K4471", "{shift}");
    }
}

#[test]
fn the_store_is_free_while_the_model_thinks() {
    let owner = Arc::new(OnceLock::<permit_owner::Owner>::new());
    let shared = owner.clone();
    let rig = Rig::with("timeout = '60s'", move |prompt| -> Answer {
        shared.get().unwrap().add(&["Written meanwhile".into()]).unwrap();
        if prompt.wants_program { program(SEARCH) } else { says(Value::from("K4471")) }
    });
    owner.get_or_init(|| rig.owner.clone());
    rig.receive(&long_text());
    assert_eq!(rig.query(json!({"question": "code"})).unwrap(), "K4471");
}

#[test]
fn a_program_does_not_round_the_numbers_that_it_parses() {
    let rig = writing(&["return JSON.parse(slice(list()[0].block)).ids"]);
    let ids = ["25000000000000000001", "1234567890123456789", "0.123456789012345678"];
    let rows = format!(r#"{{"ids": [{}], "pad": {}}}"#, ids.join(","), json!(filler(10_000)));
    let asked = json!({"question": "ids", "kind": "list", "from": [rig.receive(&rows)]});
    assert_eq!(rig.query(asked).unwrap(), json!(ids).to_string());
}
