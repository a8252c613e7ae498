//! The real model's arithmetic is checked by `examples/reference.rs`, which `./check` runs.
#![cfg(test)]

mod folders;
mod hub;
