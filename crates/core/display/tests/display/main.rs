#![cfg(test)]

mod entries;
mod panes;
mod prose;
mod web;
mod zones;
