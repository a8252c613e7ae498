//! The loop on the real engine, against the recording stand-in for a model.
#![cfg(test)]

mod conversations;
mod leaks;
mod rig;
mod turns;
