//! The .NET methods that scripts call in the place of a cmdlet: `[IO.File]::Delete(…)`, `$client.UploadFile(…)`.

use super::with_slashes;
use crate::base::matches_any;
use crate::tagger::effect::EffectKind;
use crate::tagger::paths::Access;
use crate::tagger::shell::Shell;
use crate::tagger::text::Text;
use crate::tagger::web::Reached;

// Each pattern is for the text before the `(`, in lower case.
const FILE_METHODS: &[(&[&str], Access)] = &[
    (
        &[
            "*file]::delete",
            "*directory]::delete",
            "*]::deletefile",
            "*]::deletedirectory",
        ],
        Access::Remove,
    ),
    (
        &["*file]::writeall*", "*file]::create*", "*file]::openwrite"],
        Access::Overwrite,
    ),
    (&["*file]::append*"], Access::Edit),
    (
        &["*file]::read*", "*file]::open*", "*file]::copy"],
        Access::Read,
    ),
    (&["*file]::move", "*directory]::move"], Access::Move),
];
const REMOVES_ITS_OBJECT: &[&str] = &["*.delete", "*.deletefile", "*.deletefolder"];
const DOWNLOADS: &[&str] = &["*.downloadstring*", "*.downloadfile*", "*.downloaddata*"];
const UPLOADS: &[&str] = &[
    "*.uploadstring*",
    "*.uploadfile*",
    "*.uploaddata*",
    "*.uploadvalues*",
    "*.postasync",
    "*.putasync",
    "*.patchasync",
    "*.deleteasync",
];
const RUNS_UNSEEN_CODE: &[&str] = &[
    "*scriptblock]::create",
    "*process]::start",
    "*assembly]::load*",
    "*.invokescript",
    "*.newscriptblock",
    "*.addscript",
    "*.shellexecute",
    "*.run",
    "*.exec",
];

impl Shell<'_, '_> {
    /// `arguments` holds one a line.
    pub(super) fn call_method(&mut self, callee: &str, arguments: &Text) {
        let callee = callee.to_lowercase();
        let span = arguments.span;
        let mut values = arguments
            .text
            .lines()
            .map(|line| with_slashes(&arguments.with(line)));
        let first = values.next().unwrap_or_else(|| Text::unknown(span));
        let second = values.next();

        if let Some((_, access)) = FILE_METHODS
            .iter()
            .find(|(names, _)| matches_any(names, &callee))
        {
            self.recorder.touch(&first, *access, &self.state.at);
            if matches_any(&["*::copy", "*::move"], &callee) {
                self.touch_argument(second, Access::Overwrite);
            }
        } else if matches_any(REMOVES_ITS_OBJECT, &callee) {
            self.recorder
                .touch(&Text::unknown(span), Access::Remove, &self.state.at);
        } else if matches_any(DOWNLOADS, &callee) {
            self.recorder.reach(&first);
            self.touch_argument(second, Access::Overwrite);
        } else if matches_any(UPLOADS, &callee) {
            if self.recorder.reach(&first) != Reached::Loopback {
                self.recorder.record(span, EffectKind::Sends);
            }
            self.touch_argument(values.next_back().or(second), Access::Read);
        } else if matches_any(RUNS_UNSEEN_CODE, &callee) {
            self.unsure(span, "what it will run cannot be told from the text");
        }
    }

    fn touch_argument(&mut self, file: Option<Text>, access: Access) {
        if let Some(file) = file {
            self.recorder.touch(&file, access, &self.state.at);
        }
    }
}
