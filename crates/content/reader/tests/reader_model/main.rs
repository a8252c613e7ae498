#![cfg(test)]

mod answers;
mod failures;
mod fields;
mod programs;
mod rig;
mod sandbox;
mod summaries;
