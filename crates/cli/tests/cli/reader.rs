//! The binary is its own sandbox.

use crate::assistant::{Assistant, call};
use crate::home::{Ran, has};
use permit_mock_model::{Answer, MockModel};
use serde_json::json;
use std::fs::File;

#[test]
fn the_reader_models_program_runs_and_its_answer_goes_only_to_the_user() {
    let program = "return 'quokkas: ' + slice(list()[0]).match(/quokka/g).length";
    let reader = MockModel::start(move |_| Answer::text(program));
    let url = reader.base_url();
    let assistant = Assistant::with_gate(&format!(
        "[models.reader]\nprovider = 'openai'\nmodel = 'reader'\nbase_url = '{url}'"
    ));
    assistant.will([
        call("memory_query", json!({"question": "How many animals?", "from": ["$h1"]})),
        call("memory_show", json!({"text": "$h2"})),
    ]);
    assistant.home.write("input", "quokka ".repeat(3000).as_bytes());
    let input = File::open(assistant.home.path("input")).unwrap();
    let ran: Ran = assistant.command(&["run", "Count them"]).stdin(input).output().unwrap().into();
    has(&ran.ok(), "│ quokkas: 3000");
    assistant.never_read("quokka");
}
