//! The readers and writers, on real files.
#![cfg(test)]

mod folders;
mod json;
mod mail;
mod rig;
mod saving;
mod text;
mod writing;
