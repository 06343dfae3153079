//! A program in a pseudo-terminal, and the screen that it draws.

use std::io::{Read, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::{BINARY, World};

fn cells(count: u16) -> std::num::NonZeroU16 {
    count.try_into().unwrap()
}

/// What the program has written, both as a screen and as raw bytes.
struct Output {
    parser: vt100::Parser,
    bytes: Vec<u8>,
}

/// The output, shared between the thread that reads it and the test that waits for it.
struct Capture {
    output: Mutex<Output>,
    changed: Condvar,
}

impl Capture {
    /// Records what the program writes until it closes the terminal.
    fn record(&self, mut reader: impl Read) {
        let mut buffer = [0; 1 << 16];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            let mut output = self.output();
            output.parser.process(&buffer[..length]);
            output.bytes.extend(&buffer[..length]);
            self.changed.notify_all();
        }
    }

    fn output(&self) -> MutexGuard<'_, Output> {
        self.output.lock().unwrap()
    }
}

pub struct Terminal {
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    pub child: Box<dyn Child + Send + Sync>,
    capture: Arc<Capture>,
}

impl Terminal {
    pub fn console(world: &World, arguments: &[&str]) -> Self {
        Self::start(world, &[&[BINARY], arguments].concat())
    }

    pub fn start(world: &World, words: &[&str]) -> Self {
        let pty = native_pty_system()
            .openpty(PtySize {
                rows: 24,
                cols: 80,
                ..PtySize::default()
            })
            .unwrap();
        let mut command = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
        command.env_clear();
        command.env("TERM", "xterm-256color");
        for (name, value) in world.environment() {
            command.env(name, value);
        }
        command.cwd(&world.project);
        let child = pty.slave.spawn_command(command).unwrap();
        let reader = pty.master.try_clone_reader().unwrap();
        let capture = Arc::new(Capture {
            output: Mutex::new(Output {
                parser: vt100::Parser::new(cells(24), cells(80), 0),
                bytes: Vec::new(),
            }),
            changed: Condvar::new(),
        });
        let recorder = Arc::clone(&capture);
        std::thread::spawn(move || recorder.record(reader));
        Self {
            keys: pty.master.take_writer().unwrap(),
            master: pty.master,
            child,
            capture,
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self.keys.flush().unwrap();
        self
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let patience = Duration::from_secs(60);
        let (output, waited) = self
            .capture
            .changed
            .wait_timeout_while(self.capture.output(), patience, |output| {
                !holds(output.parser.screen())
            })
            .unwrap();
        // The failure message takes the lock again, which would deadlock.
        drop(output);
        assert!(
            !waited.timed_out(),
            "gave up waiting for {what} on:\n{}",
            self.text()
        );
        self
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.until(text, |screen| screen.contents().contains(text))
    }

    /// Waits out the moment in which the Queue ignores answers.
    pub fn reads_it(&mut self) -> &mut Self {
        std::thread::sleep(Duration::from_millis(400));
        self
    }

    /// Whether the terminal is as a shell would want it.
    #[track_caller]
    pub fn is_restored(&mut self) -> &mut Self {
        self.until("the terminal to be restored", |screen| {
            !(screen.alternate_screen() || screen.bracketed_paste() || screen.hide_cursor())
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        })
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.capture
            .output()
            .parser
            .screen_mut()
            .set_size(cells(rows), cells(cols));
        self.master
            .resize(PtySize {
                rows,
                cols,
                ..PtySize::default()
            })
            .unwrap();
        self
    }

    pub fn text(&self) -> String {
        self.capture.output().parser.screen().contents()
    }

    /// All that it has written, escapes included.
    pub fn written(&self) -> String {
        String::from_utf8_lossy(&self.capture.output().bytes).into()
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill(
            Pid::from_raw(self.child.process_id().unwrap() as i32),
            signal,
        )
        .unwrap();
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = self.signal(Signal::SIGKILL).child.wait();
        }
    }
}
