//! Finds the hosts' transcripts, and reads the calls in them. A line that cannot be read is counted and passed over.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Host;
use super::payload::Payload;
use crate::base::Keyword;
use crate::platform::project::{FileError, MAX_INPUT_BYTES};
use crate::records::Time;
use crate::services::history::{Hindsight, TranscriptCall};
use crate::services::owner::OwnerError;

/// A call's result follows it within this many other calls, so no more are held in memory.
const MAX_WAITING: usize = 64;
const MAX_FOLDER_DEPTH: usize = 6;

/// What a host's transcripts have of their own.
pub(super) struct TranscriptFormat {
    /// The files that may hold sessions in those working trees. It opens none of them.
    pub find: fn(&[PathBuf]) -> Vec<Transcript>,
    /// Whether one of a file's first lines is surely this host's.
    pub recognises: fn(&Value) -> bool,
    /// None if the line has a shape that we do not know.
    pub read_line: fn(&str, &mut Session) -> Option<()>,
}

#[derive(Debug, Clone)]
pub struct Transcript {
    pub host: Host,
    pub path: PathBuf,
    /// Where its session ran, for a host whose files do not say.
    pub directory: Option<PathBuf>,
}

/// Which calls to judge.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Only sessions that began in one of these working trees. With none, all sessions.
    pub trees: Vec<PathBuf>,
    pub since: Option<Time>,
}

impl Transcript {
    pub fn of_project(hosts: &[Host], trees: &[PathBuf]) -> Vec<Self> {
        let found = hosts
            .iter()
            .filter_map(|host| host.profile().transcripts.as_ref());
        found.flat_map(|format| (format.find)(trees)).collect()
    }

    /// The file, or the transcripts in the folder. Without a host, each file's first lines tell whose it is.
    pub fn at(path: &Path, host: Option<Host>) -> Result<Vec<Self>, FileError> {
        let files = if path.is_dir() {
            files_under(path)
        } else {
            vec![path.to_owned()]
        };
        let mut transcripts = Vec::new();
        for file in files {
            let found = match host {
                Some(host) => Some(host),
                None => host_of(&file).map_err(|error| FileError::content(&file, error))?,
            };
            match found {
                Some(host) => transcripts.push(Self::new(host, file)),
                None if path.is_dir() => {}
                None => {
                    let cause = "this is no transcript of Claude Code, Codex or Gemini CLI: if it is, name the host with --host";
                    return Err(FileError::content(path, cause));
                }
            }
        }
        Ok(transcripts)
    }

    pub(super) fn new(host: Host, path: PathBuf) -> Self {
        Self {
            host,
            path,
            directory: None,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.path.metadata().map_or(0, |about| about.len())
    }

    /// Has each of its calls judged. `progress` is told how many more bytes have been read.
    pub fn judge(
        &self,
        selection: &Selection,
        hindsight: &mut Hindsight<'_>,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), OwnerError> {
        let Some(format) = &self.host.profile().transcripts else {
            return Err(OwnerError::Invalid(format!(
                "the transcripts of {} cannot be read",
                self.host.title()
            )));
        };
        let unreadable = |error: io::Error| FileError::content(&self.path, error);
        let mut lines = Lines::open(&self.path).map_err(unreadable)?;
        let mut session = Session::new(self);
        while let Some(line) = lines.next_line().map_err(unreadable)? {
            progress(line.len() as u64);
            if !line.trim().is_empty() && (format.read_line)(&line, &mut session).is_none() {
                session.skipped += 1;
            }
            if !selection.takes(session.start.as_deref()) {
                return Ok(());
            }
            session.hand_over(MAX_WAITING, selection, hindsight)?;
        }
        session.hand_over(0, selection, hindsight)?;
        hindsight.note_skipped(session.skipped);
        Ok(())
    }
}

impl Selection {
    fn takes(&self, start: Option<&Path>) -> bool {
        match start {
            Some(start) if !self.trees.is_empty() => {
                self.trees.iter().any(|tree| start.starts_with(tree))
            }
            _ => true,
        }
    }
}

/// What has been read of one transcript so far. A host's reader fills it in, line by line.
pub(super) struct Session {
    host: Host,
    pub task: String,
    pub branch: Option<String>,
    pub at: Time,
    start: Option<PathBuf>,
    directory: Option<PathBuf>,
    waiting: VecDeque<TranscriptCall>,
    seen: HashSet<String>,
    skipped: usize,
}

impl Session {
    fn new(transcript: &Transcript) -> Self {
        Self {
            host: transcript.host,
            task: transcript
                .path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            branch: None,
            at: Time::default(),
            start: transcript.directory.clone(),
            directory: transcript.directory.clone(),
            waiting: VecDeque::new(),
            seen: HashSet::new(),
            skipped: 0,
        }
    }

    pub fn move_to(&mut self, directory: Option<PathBuf>) {
        if let Some(directory) = directory.filter(|directory| directory.is_absolute()) {
            self.start.get_or_insert_with(|| directory.clone());
            self.directory = Some(directory);
        }
    }

    /// For a host that writes a call more than once. Returns true the first time that it is asked about an id.
    pub fn is_new(&mut self, id: &str) -> bool {
        self.seen.insert(id.into())
    }

    /// `tool` and `input` are as the host's hook would have sent them. None if they make no call.
    pub fn add_call(&mut self, id: &str, tool: &str, input: Value) -> Option<()> {
        self.add_call_in(self.directory.clone(), id, tool, input)
    }

    pub fn add_call_in(
        &mut self,
        folder: Option<PathBuf>,
        id: &str,
        tool: &str,
        input: Value,
    ) -> Option<()> {
        let directory = match (&self.directory, folder) {
            (Some(directory), Some(folder)) => Some(directory.join(folder)),
            (directory, _) => directory.clone(),
        };
        let call = Payload::of_call(tool, input, directory.clone())
            .call(self.host)
            .ok()?;
        self.waiting.push_back(TranscriptCall {
            id: id.into(),
            agent: self.host.to_string(),
            task: self.task.clone(),
            at: self.at,
            start: self.start.clone(),
            directory,
            branch: self.branch.clone(),
            call,
            was_refused: false,
        });
        Some(())
    }

    pub fn refuse(&mut self, id: &str) {
        if let Some(call) = self.waiting.iter_mut().rfind(|call| call.id == id) {
            call.was_refused = true;
        }
    }

    fn hand_over(
        &mut self,
        keep: usize,
        selection: &Selection,
        hindsight: &mut Hindsight<'_>,
    ) -> Result<(), OwnerError> {
        let ready = self.waiting.len().saturating_sub(keep);
        for call in self.waiting.drain(..ready) {
            if selection.since.is_none_or(|since| call.at >= since) {
                hindsight.judge(call)?;
            }
        }
        Ok(())
    }
}

/// The lines of a file, each within the limit of a hook's payload.
struct Lines {
    reader: BufReader<File>,
}

impl Lines {
    fn open(path: &Path) -> io::Result<Self> {
        Ok(Self {
            reader: BufReader::with_capacity(1 << 16, File::open(path)?),
        })
    }

    fn next_line(&mut self) -> io::Result<Option<String>> {
        let mut bytes = Vec::new();
        (&mut self.reader)
            .take(MAX_INPUT_BYTES as u64)
            .read_until(b'\n', &mut bytes)?;
        if bytes.is_empty() {
            return Ok(None);
        }
        // What is kept of a longer line is no JSON, so it counts as one line that was skipped.
        if bytes.len() == MAX_INPUT_BYTES && !bytes.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
        }
        Ok(Some(
            String::from_utf8_lossy(&bytes)
                .trim_start_matches('\u{feff}')
                .into(),
        ))
    }
}

fn host_of(path: &Path) -> io::Result<Option<Host>> {
    const MAX_LINES: usize = 20;
    let mut lines = Lines::open(path)?;
    for _ in 0..MAX_LINES {
        let Some(line) = lines.next_line()? else {
            break;
        };
        let line: Value = serde_json::from_str(&line).unwrap_or_default();
        for &host in Host::ALL {
            if host
                .profile()
                .transcripts
                .as_ref()
                .is_some_and(|format| (format.recognises)(&line))
            {
                return Ok(Some(host));
            }
        }
    }
    Ok(None)
}

/// The JSON Lines files in a folder and in those under it, in the order of their names.
pub(super) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut waiting = vec![(folder.to_owned(), 0)];
    while let Some((folder, depth)) = waiting.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if path.is_dir() && depth < MAX_FOLDER_DEPTH {
                waiting.push((path, depth + 1));
            } else if path.is_file()
                && path
                    .extension()
                    .is_some_and(|extension| extension == "jsonl")
            {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}
