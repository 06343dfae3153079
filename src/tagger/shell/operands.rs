//! What a command's single arguments do: the files that they change, the hosts that they name, amounts and durations.

use super::command::accepts_terms;
use super::program::{ArgumentId, Invocation, take};
use super::wrappers::Place;
use super::{Shell, Stream};
use crate::base::Span;
use crate::rules::policy::Amount;
use crate::tagger::catalogue::Pick;
use crate::tagger::effect::EffectKind;
use crate::tagger::paths::Access;
use crate::tagger::text::Text;
use crate::tagger::web;

/// No path or URL that anyone means is this long.
const MAX_PATH_BYTES: usize = 1024;
/// These load a file into a program's environment, and show none of it to the agent.
const ENV_FILE_OPTIONS: &[&str] = &[
    "--env-file",
    "--env-file-if-exists",
    "--envfile",
    "--env_file",
    "--dotenv",
];

impl Shell<'_, '_> {
    pub(super) fn change_files(
        &mut self,
        access: Access,
        pick: Pick,
        taken: usize,
        invocation: &mut Invocation<'_>,
    ) {
        // A file that is rewritten in place is also read, so it stays unexplained.
        let files = match access {
            Access::Rewrite => invocation.arguments.pick(pick, taken),
            _ => take(pick, taken, invocation),
        };
        for file in files {
            // `-` is standard output.
            if file.text != "-" {
                self.recorder
                    .touch(&invocation.as_whole(&file), access, &self.state.at);
            }
        }
    }

    pub(super) fn reach_hosts(&mut self, addresses: &[Text], invocation: &mut Invocation<'_>) {
        for address in addresses {
            if let Some(path) = address.text.strip_prefix("file://") {
                self.recorder
                    .touch(&address.with(path), Access::Read, &self.state.at);
            } else if !address.text.starts_with('/') {
                // A path is a local socket.
                self.reach(address, invocation);
            }
        }
    }

    /// `ghcr.io/team/app` names its registry, and `team/app` does not.
    pub(super) fn reach_registries(&mut self, images: &[Text], invocation: &mut Invocation<'_>) {
        for image in images {
            if let Some((registry, _)) = image.text.split_once('/')
                && (registry.contains(['.', ':']) || registry == "localhost")
            {
                self.reach(image, invocation);
            }
        }
    }

    pub(super) fn reach(&mut self, address: &Text, invocation: &mut Invocation<'_>) {
        invocation.reached = invocation.reached.max(Some(self.recorder.reach(address)));
    }

    /// An amount that cannot be read is left out, which makes the spend unsure.
    pub(super) fn record_cents(&mut self, amounts: &[Text], span: Span) {
        for word in amounts {
            if let Ok(amount) = word.text.parse::<Amount>()
                && let Ok(scale) = "0.01".parse()
                && let Some(amount) = amount.times(scale)
            {
                self.recorder.record(span, EffectKind::Costs(amount));
            }
        }
    }

    /// `sleep 1h 30m` adds its operands up.
    pub(super) fn record_duration(&mut self, durations: &[Text], span: Span) {
        let seconds: f64 = durations
            .iter()
            .filter_map(|word| seconds_in(&word.text))
            .sum();
        self.recorder.wait(span, seconds);
    }

    pub(super) fn code(&mut self, code: &Text) {
        let commands = self.recorder.code(code, &self.state.at);
        self.run_scripts(Place::Here, &commands, &Stream::File(None));
    }

    /// What no behaviour explains may name a file that is read, a URL, or terms that are accepted.
    pub(super) fn read_unexplained_arguments(&mut self, invocation: &mut Invocation<'_>) {
        let mut words: Vec<Text> = invocation.arguments.operands().cloned().collect();
        words.extend(invocation.arguments.values().cloned());
        invocation.explain(&env_files(invocation));
        for word in words {
            if word.text.len() < MAX_PATH_BYTES
                && !invocation.explained.contains(&ArgumentId::of(&word))
            {
                self.read_unexplained(&word, invocation);
            }
        }
        if invocation
            .arguments
            .words
            .iter()
            .any(|word| accepts_terms(&word.text))
        {
            invocation.effects.push(EffectKind::AcceptsTerms);
        }
    }

    fn read_unexplained(&mut self, word: &Text, invocation: &mut Invocation<'_>) {
        let text = word.text.as_str();
        if web::is_url(text) || (text.starts_with("git@") && web::is_remote_path(text)) {
            self.reach(word, invocation);
            return;
        }
        if self.recorder.names_store(word, &self.state.at) {
            self.recorder
                .record(word.span, EffectKind::ActsAsOwner("open the store".into()));
            return;
        }
        // Words with a space between them are prose, unless they start like a path.
        if text.contains(' ') && !text.starts_with(['/', '.']) {
            return;
        }
        let value = match text.split_once('=') {
            Some((name, value)) if !name.contains("://") => value,
            _ => text,
        };
        // `@file` is how HTTP clients name a file, and `file:/mount` or `HEAD:file` is how others do.
        let after_at = value.rsplit('@').next().unwrap_or(value);
        for path in after_at.split([':', ';']).take(3) {
            self.recorder
                .touch(&word.with(path), Access::Read, &self.state.at);
        }
    }
}

/// The files of `--env-file FILE` and `--env-file=FILE`, whether or not the catalogue knows that option.
fn env_files(invocation: &Invocation<'_>) -> Vec<Text> {
    let arguments = &invocation.arguments;
    let mut files = arguments.pick(Pick::ValueOf(ENV_FILE_OPTIONS), 0);
    for pair in arguments.words.windows(2) {
        if let [option, file] = pair
            && ENV_FILE_OPTIONS.contains(&option.text.as_str())
        {
            files.push(file.clone());
        }
    }
    files
}

/// `90`, `1.5h` or `infinity`, as `sleep` and `timeout` take them.
fn seconds_in(text: &str) -> Option<f64> {
    const UNITS: [(char, f64); 4] = [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86_400.0)];
    for (unit, seconds) in UNITS {
        if let Some(number) = text.strip_suffix(unit) {
            return Some(number.parse::<f64>().ok()? * seconds);
        }
    }
    text.parse().ok().filter(|seconds: &f64| !seconds.is_nan())
}
