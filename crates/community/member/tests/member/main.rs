#![cfg(test)]

mod following;
mod hygiene;
mod vectors;
