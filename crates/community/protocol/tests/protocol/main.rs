#![cfg(test)]

mod geometry;
mod planner;
mod properties;
mod rules;
mod town;
