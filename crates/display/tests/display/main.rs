#![cfg(test)]

mod entries;
mod panes;
mod zones;
