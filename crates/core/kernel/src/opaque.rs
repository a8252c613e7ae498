//! The types that can hold untrusted text, and so print as their name alone.
//!
//! None of them has `Display` either. Their text therefore reaches no log line, panic or error unless
//! some code names the field that holds it. `permit-display` does, and makes it inert.

use std::fmt;

macro_rules! opaque {
    ($($name:ident),*) => {$(
        impl fmt::Debug for crate::$name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque!(
    Call,
    Content,
    Datum,
    Definitions,
    Deposit,
    Event,
    Finding,
    Notice,
    Obstacle,
    PaneValue,
    Payload,
    Source,
    Subject,
    ToolDefinition,
    ToolResult
);
