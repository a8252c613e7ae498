//! A person at a real pseudo-terminal.

use crate::home::eventually;
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};
use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};

const WHERE_IS_THE_CURSOR: &[u8] = b"\x1b[6n";

pub struct Pty {
    child: Child,
    keyboard: File,
    screen: Arc<Mutex<Vec<u8>>>,
    /// How much of the screen `expect` has passed.
    seen: usize,
}

impl Pty {
    pub fn start(command: Command) -> Self {
        Self::start_after("", command)
    }

    /// With `keys` already typed.
    pub fn start_after(keys: &str, mut command: Command) -> Self {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&master).unwrap();
        unlockpt(&master).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(ptsname(&master, []).unwrap(), flags, Mode::empty()).unwrap();
        tcsetwinsize(&slave, Winsize { ws_row: 40, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
        let mut keyboard = File::from(master);
        keyboard.write_all(keys.as_bytes()).unwrap();
        let end = || slave.try_clone().unwrap();
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();

        let screen = Arc::new(Mutex::new(Vec::new()));
        let (mut from, to) = (keyboard.try_clone().unwrap(), screen.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = from.read(&mut buffer) {
                let mut screen = to.lock().unwrap();
                for byte in &buffer[..count] {
                    screen.push(*byte);
                    if screen.ends_with(WHERE_IS_THE_CURSOR) {
                        let _ = from.write_all(b"\x1b[1;1R");
                    }
                }
            }
        });
        Self { child, keyboard, screen, seen: 0 }
    }

    pub fn screen(&self) -> String {
        String::from_utf8_lossy(&self.screen.lock().unwrap()).into_owned()
    }

    /// Waits for `text` to appear after the last text that was expected.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> &mut Self {
        let found = eventually(|| {
            let screen = self.screen.lock().unwrap();
            screen[self.seen..].windows(text.len()).position(|window| window == text.as_bytes())
        });
        let Some(at) = found else { panic!("no {text:?} on:\n{}", self.screen()) };
        self.seen += at + text.len();
        self
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Ctrl-C sends none, since this is not the command's controlling terminal.
    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        let status = eventually(|| self.child.try_wait().unwrap());
        status.unwrap_or_else(|| panic!("it did not end:\n{}", self.screen())).code()
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
