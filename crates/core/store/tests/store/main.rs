#![cfg(test)]

mod admission;
mod days;
mod format;
mod time;
mod writing;
