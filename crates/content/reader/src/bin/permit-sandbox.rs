//! The sandbox alone, for a host that embeds the engine and does not ship `permit`.

use std::process::ExitCode;

fn main() -> ExitCode {
    permit_reader::model::sandbox::serve_if_asked(&Vec::from_iter(std::env::args_os()));
    eprintln!("error: only the reader model starts this program");
    ExitCode::FAILURE
}
