#![cfg(test)]

mod administration;
mod catalog;
mod clients;
mod config;
mod curating;
mod database;
mod deciders;
mod erasure;
mod faults;
mod gate;
mod handles;
mod leaks;
mod leftovers;
mod lineage;
mod meaning;
mod memory;
mod options;
mod pending;
mod quota;
mod recall;
mod rig;
mod tampering;
mod team;
mod tidying;
mod two_worlds;
mod verifiers;
