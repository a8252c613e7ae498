//! The sandbox's process: it gives up what it can, and only then reads its program.

use super::{CPU_SECONDS, ProgramState, interpreter};
use rustix::process::{Resource, Rlimit, setrlimit};
use serde::de::DeserializeOwned;
use std::io::{Result, Write, stdin, stdout};
use std::process::exit;

pub(super) fn serve() -> ! {
    let served = confine().and_then(|()| receive()).and_then(|program| {
        let end = interpreter::run(&program, |call| send(&call).and_then(|()| receive()));
        send(&end)
    });
    exit(i32::from(served.is_err()))
}

/// Even a subverted interpreter can then open no file or socket.
fn confine() -> Result<()> {
    let limits = [
        (Resource::Cpu, CPU_SECONDS),
        (Resource::Nofile, 0),
        (Resource::Nproc, 0),
        (Resource::Fsize, 0),
        (Resource::Core, 0),
    ];
    for (resource, limit) in limits {
        setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) })?;
    }
    Ok(())
}

fn receive<T: DeserializeOwned>() -> Result<T> {
    let mut line = String::new();
    stdin().read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

fn send(state: &ProgramState) -> Result<()> {
    writeln!(stdout(), "{}", serde_json::to_string(state)?)
}
