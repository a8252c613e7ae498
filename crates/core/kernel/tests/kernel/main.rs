//! What the comparison with the Lean model does not reach: the functions that the model takes as
//! given, the parts that `step` never calls, and limits too large to generate. Also the values that
//! the two could get wrong together: what converts, what a grant covers, and what an answer costs.
#![cfg(test)]

mod accepting;
mod budget;
mod counts;
mod fitting;
mod grants;
mod limits;
mod names;
mod office;
mod parsing;
mod parts;
mod rules;
mod verdicts;
mod words;
mod world;
