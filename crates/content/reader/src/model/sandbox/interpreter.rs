//! QuickJS, with only the parts of the language that compute.

use super::{MEMORY_BYTES, MESSAGE_BYTES, Program, ProgramState, STACK_BYTES};
use rquickjs::context::{EvalOptions, intrinsic};
use rquickjs::function::Rest;
use rquickjs::{Coerced, Context, Ctx, Exception, Filter, Function, Object, Runtime, Value};
use serde_json::Value as Json;

/// The parser needs promises for `async`. No job is ever run.
type Intrinsics =
    (intrinsic::Eval, intrinsic::RegExp, intrinsic::Json, intrinsic::MapSet, intrinsic::Promise);

/// Whatever a later QuickJS adds stays out.
const GLOBALS: &str = "Array BigInt Boolean Error Infinity Iterator JSON Map Math NaN Number Object \
    RangeError RegExp Set String Symbol SyntaxError TypeError decodeURI decodeURIComponent \
    encodeURI encodeURIComponent globalThis isFinite isNaN parseFloat parseInt undefined";

/// Slicing a string can cut a character in two, and JSON would drop the members of a set.
const REPLACER: &str =
    "(_, v) => typeof v === 'string' ? v.toWellFormed() : v instanceof Set ? [...v] : v";

/// Puts a call to the parent.
type Parent = fn(ProgramState) -> std::io::Result<Result<Json, String>>;

pub(super) fn run(program: &Program, parent: Parent) -> ProgramState {
    let context = Runtime::new().and_then(|runtime| {
        runtime.set_memory_limit(MEMORY_BYTES);
        runtime.set_max_stack_size(STACK_BYTES);
        Context::custom::<Intrinsics>(&runtime)
    });
    // The process is about to end, and freeing a full heap would only spend the program's time.
    let context = match context {
        Ok(context) => std::mem::ManuallyDrop::new(context),
        Err(error) => return ProgramState::Failed(error.to_string()),
    };
    context.with(|ctx| {
        let value =
            install_globals(&ctx, program, parent).and_then(|()| evaluate(&ctx, &program.source));
        value.map_or_else(
            |error| ProgramState::Failed(describe(&ctx, &error)),
            ProgramState::Returned,
        )
    })
}

fn install_globals<'js>(ctx: &Ctx<'js>, program: &Program, parent: Parent) -> rquickjs::Result<()> {
    let globals = ctx.globals();
    let names: Vec<String> = globals.own_keys(Filter::new().string()).collect::<Result<_, _>>()?;
    for name in names.iter().filter(|name| !GLOBALS.split(' ').any(|kept| kept == *name)) {
        globals.remove(name)?;
    }
    globals.get::<_, Object<'_>>("Math")?.remove("random")?;

    for (name, value) in &program.constants {
        globals.set(name, ctx.json_parse(value.to_string())?)?;
    }
    for name in &program.functions {
        let function = name.clone();
        let call = move |ctx: Ctx<'js>, Rest(arguments): Rest<Value<'js>>| {
            let arguments = to_json(&ctx, rquickjs::IntoJs::into_js(arguments, &ctx)?)?;
            let arguments = serde_json::from_value(arguments).unwrap_or_default();
            match parent(ProgramState::Called { function: function.clone(), arguments })? {
                Ok(value) => ctx.json_parse(value.to_string()),
                Err(message) => Err(Exception::throw_message(&ctx, &message)),
            }
        };
        globals.set(name, Function::new(ctx.clone(), call)?)?;
    }
    // Models write `console.log` whatever they are told.
    ctx.eval("if (globalThis.print) globalThis.console = { log: print }")
}

fn evaluate(ctx: &Ctx<'_>, source: &str) -> rquickjs::Result<Json> {
    let mut options = EvalOptions::default();
    options.strict = false;
    let value: Value<'_> = ctx.eval_with_options(format!("(() => {{{source}\n}})()"), options)?;
    if value.is_promise() {
        return Err(Exception::throw_type(ctx, "use no async or await"));
    }
    to_json(ctx, value)
}

fn to_json<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<Json> {
    let replacer: Function<'js> = ctx.eval(REPLACER)?;
    let Some(text) = ctx.json_stringify_replacer(value, replacer)? else { return Ok(Json::Null) };
    let text = text.to_string()?;
    if text.len() as u64 > MESSAGE_BYTES {
        let message = format!("the value is over the limit of {MESSAGE_BYTES} bytes");
        return Err(Exception::throw_message(ctx, &message));
    }
    serde_json::from_str(&text).map_err(|error| Exception::throw_message(ctx, &error.to_string()))
}

fn describe(ctx: &Ctx<'_>, error: &rquickjs::Error) -> String {
    const CHARACTERS: usize = 1000;
    if !error.is_exception() {
        return error.to_string();
    }
    // With no room left for an error, QuickJS throws `null`.
    let thrown = Some(ctx.catch()).filter(|thrown| !thrown.is_null());
    match thrown.map(|thrown| thrown.get::<Coerced<String>>()) {
        Some(Ok(text)) => text.chars().take(CHARACTERS).collect(),
        Some(Err(_)) => "an error that cannot be shown, or out of memory".into(),
        None => "out of memory".into(),
    }
}
