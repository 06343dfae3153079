//! Reads a diff as its files and their changed lines.
//!
//! It must never lose a line that proposes something. Only headers and a hunk's unchanged lines are left out.

use diffy::Line;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};

const GIT_HEADER: &str = "diff --git ";
const HUNK_HEADER: &str = "@@ ";
/// Header lines that say no more than the file's path does.
const REDUNDANT_HEADERS: &[&str] = &[GIT_HEADER, "index ", "--- a/", "--- /dev/null", "+++ "];

#[derive(Debug, Default)]
pub struct FileChange {
    /// It is empty for changes that name no file.
    pub path: String,
    /// Each has its `+` or `-`, and ends with a newline.
    pub lines: Vec<String>,
}

impl FileChange {
    fn push(&mut self, sign: &str, line: &str) {
        self.lines.push(format!("{sign}{}\n", line.trim_end()));
    }

    /// Keeps a line from above the hunks, such as `rename from`, unless it only repeats the path.
    fn push_header(&mut self, line: &str) {
        if !REDUNDANT_HEADERS
            .iter()
            .any(|header| line.starts_with(header))
        {
            self.push("", line);
        }
    }
}

/// The index of the first line that belongs to a diff, or the number of lines if none does.
pub fn start(lines: &[&str]) -> usize {
    for (index, line) in lines.iter().enumerate() {
        // With a space after it, a plus is a list's bullet.
        let is_addition = line.starts_with('+') && !line.starts_with("+ ");
        if is_addition
            || line.starts_with("diff --git")
            || line.starts_with(HUNK_HEADER)
            || has_paths_at(lines, index)
        {
            return index;
        }
    }
    lines.len()
}

/// Reads each file on its own, so that a fault in one cannot hide the next.
pub fn changes(lines: &[&str]) -> Vec<FileChange> {
    split_by_file(lines)
        .into_iter()
        .map(|file| read_well_formed(file).unwrap_or_else(|| read_malformed(file)))
        .filter(|change| !change.path.is_empty() || !change.lines.is_empty())
        .collect()
}

/// Whether a `---` line and a `+++` line start here.
fn has_paths_at(lines: &[&str], index: usize) -> bool {
    matches!(lines.get(index..), Some([old, new, ..]) if old.starts_with("--- ") && new.starts_with("+++ "))
}

fn split_by_file<'a>(lines: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let mut files = Vec::new();
    let mut file_start = 0;
    let mut in_git_header = false;
    for (index, line) in lines.iter().enumerate() {
        let is_git_header = line.starts_with(GIT_HEADER);
        if is_git_header || (!in_git_header && has_paths_at(lines, index)) {
            files.extend(lines.get(file_start..index));
            file_start = index;
        }
        if is_git_header {
            in_git_header = true;
        } else if line.starts_with(HUNK_HEADER) {
            in_git_header = false;
        }
    }
    files.extend(lines.get(file_start..));
    files
}

/// Returns `None` unless the parser accounts for every line.
fn read_well_formed(lines: &[&str]) -> Option<FileChange> {
    let options = if lines.first()?.starts_with(GIT_HEADER) {
        ParseOptions::gitdiff()
    } else {
        ParseOptions::unidiff()
    };
    let text = lines.join("\n") + "\n";
    let file = PatchSet::parse(&text, options).next()?.ok()?;
    let hunks = file.patch().as_text()?.hunks();
    let (headers, body) = lines.split_at_checked(
        lines
            .iter()
            .position(|line| line.starts_with(HUNK_HEADER))?,
    )?;

    // The parser ignores whatever follows the lines that a hunk's header counts, and a change could hide there.
    let parsed: usize = hunks.iter().map(|hunk| 1 + hunk.lines().len()).sum();
    if parsed != body.iter().filter(|line| !is_newline_note(line)).count() {
        return None;
    }

    let mut change = FileChange {
        path: path_of(file.operation()).into(),
        lines: Vec::new(),
    };
    for header in headers {
        change.push_header(header);
    }
    for line in hunks.iter().flat_map(|hunk| hunk.lines()) {
        match line {
            Line::Insert(text) => change.push("+", text),
            Line::Delete(text) => change.push("-", text),
            Line::Context(_) => {}
        }
    }
    Some(change)
}

fn path_of<'a>(operation: &'a FileOperation<'_, str>) -> &'a str {
    match operation {
        FileOperation::Delete(path) => path.strip_prefix("a/").unwrap_or(path),
        FileOperation::Create(path) | FileOperation::Modify { modified: path, .. } => {
            path.strip_prefix("b/").unwrap_or(path)
        }
        FileOperation::Rename { to, .. } | FileOperation::Copy { to, .. } => to,
    }
}

/// Reads what git would not apply, such as a bare hunk, wrong line counts or loose `+` lines, and a file with no hunk.
fn read_malformed(lines: &[&str]) -> FileChange {
    let mut change = FileChange::default();
    let mut in_header = lines
        .first()
        .is_some_and(|line| line.starts_with(GIT_HEADER))
        || has_paths_at(lines, 0);
    let mut in_hunk = false;
    for line in lines {
        if line.starts_with(HUNK_HEADER) {
            in_header = false;
            in_hunk = true;
        } else if in_header {
            if let Some(path) = path_in_header(line) {
                change.path = path.into();
            }
            change.push_header(line);
            in_header = !line.starts_with("+++ ");
        } else if !(is_newline_note(line) || (in_hunk && line.starts_with(' '))) {
            change.push("", line);
            // Any other text ends the hunk, so that indented lines after it are not taken for unchanged ones.
            in_hunk &= line.is_empty() || line.starts_with(['+', '-']);
        }
    }
    change
}

fn path_in_header(line: &str) -> Option<&str> {
    if let Some(paths) = line.strip_prefix(GIT_HEADER) {
        return paths.rsplit(" b/").next();
    }
    match line.strip_prefix("+++ ")? {
        "/dev/null" => None,
        path => Some(path.trim_start_matches("b/")),
    }
}

fn is_newline_note(line: &str) -> bool {
    line.starts_with("\\ No newline at end of file")
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n same\n-old\n";

    fn read(diff: &str) -> String {
        let lines: Vec<_> = diff.lines().collect();
        changes(&lines)
            .iter()
            .map(|change| format!("{}:{}", change.path, change.lines.concat()))
            .collect()
    }

    #[test]
    fn a_changed_line_that_looks_like_a_header_is_read() {
        let diff = format!("{HEADER}+++ new\n");
        assert!(read_well_formed(&diff.lines().collect::<Vec<_>>()).is_some());
        assert_eq!(read(&diff), "x:-old\n+++ new\n");
    }

    #[test]
    fn what_is_not_a_well_formed_diff_is_still_read() {
        assert_eq!(
            read(&format!("{HEADER}+new\n+uncounted\n")),
            "x:-old\n+new\n+uncounted\n"
        );
        assert_eq!(
            read("@@ @@\n+bare\nAlso:\n  indented"),
            ":+bare\nAlso:\n  indented\n"
        );
        assert_eq!(read("+loose\n  indented"), ":+loose\n  indented\n");
    }
}
