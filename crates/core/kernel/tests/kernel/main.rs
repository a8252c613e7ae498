//! What the comparison with the Lean model does not reach: the functions that the model takes as
//! given, the parts that `step` never calls, and limits too large to generate.
#![cfg(test)]

mod counts;
mod limits;
mod names;
mod parsing;
mod rules;
mod verdicts;
mod words;
mod world;
