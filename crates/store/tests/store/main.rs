#![cfg(test)]

mod admission;
mod format;
mod time;
mod writing;
