use permit_reader::model::sandbox::{Program, ProgramState, Sandbox, use_executable};
use serde_json::{Value, json};

fn start() -> Sandbox {
    use_executable(env!("CARGO_BIN_EXE_permit-sandbox").into());
    Sandbox::start().unwrap()
}

async fn run(source: &str) -> ProgramState {
    start().run(&Program { source: source.into(), ..Program::default() }).await
}

async fn value(source: &str) -> Value {
    match run(source).await {
        ProgramState::Returned(value) => value,
        other => panic!("{source}: {other:?}"),
    }
}

async fn assert_fails(source: &str, cause: &str) {
    let step = run(source).await;
    assert!(
        matches!(&step, ProgramState::Failed(error) if error.contains(cause)),
        "{source}: {step:?}"
    );
}

fn calling(source: &str) -> Program {
    let constants = json!({"word": "é\n"}).as_object().unwrap().clone();
    Program { source: source.into(), functions: vec!["host".into()], constants }
}

#[tokio::test]
async fn a_program_computes_and_calls_its_host() {
    let mut sandbox = start();
    let source = "const a = host(word, [1]); try { host() } catch (e) { return [a.n, e.message] }";
    let called = |arguments| ProgramState::Called { function: "host".into(), arguments };
    assert_eq!(sandbox.run(&calling(source)).await, called(vec![json!("é\n"), json!([1])]));
    assert_eq!(sandbox.resume(Ok(json!({"n": 7}))).await, called(vec![]));
    assert_eq!(sandbox.resume(Err("no".into())).await, ProgramState::Returned(json!([7, "no"])));
}

#[tokio::test]
async fn an_endless_loop_is_stopped() {
    assert_fails("for (;;) try { for (;;); } catch {}", "the limit is 3 s").await;
}

#[tokio::test]
async fn an_endless_loop_inside_a_built_in_is_stopped() {
    assert_fails("[].copyWithin.call({length: 2 ** 53 - 1}, 0, 1)", "the limit is 3 s").await;
}

#[tokio::test]
async fn a_runaway_regular_expression_is_stopped() {
    assert_fails("return /(a+)+$/.test('a'.repeat(99) + 'b')", "the limit is 3 s").await;
}

#[tokio::test]
async fn endless_allocation_is_stopped() {
    assert_fails("const all = []; for (;;) all.push('x'.repeat(1e6))", "out of memory").await;
    assert_fails("return 'x'.repeat(2e8).length", "out of memory").await;
    assert_eq!(value("return 'x'.repeat(5e7).length").await, json!(50_000_000));
}

#[tokio::test]
async fn endless_recursion_is_stopped() {
    assert_fails("const f = () => 1 + f(); f()", "stack").await;
    assert_fails("JSON.parse('['.repeat(1e6))", "stack").await;
    assert_fails(&"(".repeat(1_000_000), "stack").await;
}

#[tokio::test]
async fn there_is_no_clock_randomness_or_input_and_output() {
    let absent = "Date performance Temporal Intl setTimeout queueMicrotask Atomics WeakRef \
        FinalizationRegistry SharedArrayBuffer Math.random crypto std os process require fetch \
        print console scriptArgs";
    for name in absent.split(' ') {
        assert_eq!(value(&format!("return typeof {name}")).await, "undefined", "{name}");
    }
    // Code that is compiled later has the same globals.
    assert_fails("return (() => {}).constructor('return Date.now()')()", "Date is not").await;
    assert_fails("import * as os from 'os'", "SyntaxError").await;
    assert_fails("return import('os')", "async").await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_process_has_no_environment_and_can_open_nothing() {
    let mut sandbox = start();
    assert!(matches!(sandbox.run(&calling("host()")).await, ProgramState::Called { .. }));
    let id = sandbox.process_id().unwrap();
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{id}/{file}")).unwrap();
    assert_eq!(read("environ"), "");
    let limits = read("limits").split_whitespace().collect::<Vec<_>>().join(" ");
    for limit in ["open files", "processes", "file size", "core file size"] {
        assert!(limits.contains(&format!("Max {limit} 0 0")), "{limits}");
    }
}

#[tokio::test]
async fn a_crash_costs_only_the_program() {
    let mut sandbox = start();
    assert!(matches!(sandbox.run(&calling("host()")).await, ProgramState::Called { .. }));
    let id = rustix::process::Pid::from_raw(sandbox.process_id().unwrap() as i32).unwrap();
    rustix::process::kill_process(id, rustix::process::Signal::ABORT).unwrap();
    let step = sandbox.resume(Ok(Value::Null)).await;
    assert!(
        matches!(&step, ProgramState::Failed(error) if error.contains("broke down")),
        "{step:?}"
    );
}

#[tokio::test]
async fn odd_values_come_back_whole_or_as_an_error() {
    assert_eq!(value("return ['😀'.slice(0, 1), new Set([1])]").await, json!(["\u{FFFD}", [1]]));
    assert_eq!(value("undeclared = 1 // and no return").await, Value::Null);
    assert_fails("return 'x'.repeat(3e6)", "over the limit").await;
    assert_fails("const a = []; a.push(a); return a", "circular").await;
    assert_fails("let a = []; for (let i = 0; i < 200; i++) a = [a]; return a", "recursion").await;
    assert_fails("throw {toString() { throw 1 }}", "cannot be shown").await;
    assert_fails("return (async () => 1)()", "async").await;
}
