#![cfg(test)]

mod answers;
mod failures;
mod programs;
mod rig;
mod sandbox;
mod summaries;
