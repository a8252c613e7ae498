#![cfg(test)]

mod fixture;
mod geometry;
mod planner;
mod properties;
mod rules;
