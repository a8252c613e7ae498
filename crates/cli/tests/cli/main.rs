//! Runs the real `permit`, through pipes and on a pseudo-terminal.
#![cfg(test)]

mod admin;
mod agent;
mod blocks;
mod general;
mod home;
mod init;
mod init_choices;
mod pty;
mod review;
mod review_live;
mod serve;
mod upstream;
