//! The files that a patch in the `*** Begin Patch` format names.

use super::{Access, Location};
use crate::base::Span;
use crate::tagger::recorder::Recorder;
use crate::tagger::text::Text;

const MOVE_HEADER: &str = "*** Move to:";
const HEADERS: &[(&str, Access)] = &[
    ("*** Add File:", Access::Put),
    ("*** Update File:", Access::Rewrite),
    (MOVE_HEADER, Access::Put),
    ("*** Delete File:", Access::Remove),
];

pub struct PatchedFile {
    /// In the patch.
    pub path: Span,
    access: Access,
    /// Whether the file before it is moved here.
    is_destination: bool,
}

pub fn in_patch(patch: &str) -> Vec<PatchedFile> {
    let mut files = Vec::new();
    let mut line_end = 0;
    for line in patch.split_inclusive('\n') {
        line_end += line.len();
        for &(header, access) in HEADERS {
            if let Some(rest) = line.trim_start().strip_prefix(header) {
                let start = line_end - rest.trim_start().len();
                files.push(PatchedFile {
                    path: Span::new(start, start + rest.trim().len()),
                    access,
                    is_destination: header == MOVE_HEADER,
                });
            }
        }
    }
    files
}

impl Recorder<'_> {
    pub fn patch(&mut self, patch: &Text, at: &Location) {
        let files = in_patch(&patch.text);
        if files.is_empty() {
            self.unsure(patch.span, "the patch names no file that can be read");
        }
        let mut previous = Text::unknown(patch.span);
        for file in files {
            let path = patch.part(file.path);
            if file.is_destination {
                self.record_move(path.span, &previous.text, &path.text, at);
            }
            self.write_by_tool(&path, file.access, at);
            previous = path;
        }
    }
}
