#![cfg(test)]

mod batches;
mod doubts;
mod entries;
mod grants;
mod panes;
mod previews;
mod prose;
mod records;
mod web;
mod zones;
