#![cfg(test)]

mod geometry;
mod properties;
mod rules;
mod town;
