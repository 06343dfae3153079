//! The plain cases in inline code for Python, Node and their like: calls that are known by name, with the strings that
//! they are given. Nothing is evaluated, so code that hides what it does is not seen through.

mod calls;
mod masked;

use calls::Purpose;
use masked::STRING;
pub use masked::{Language, Masked};

use super::effect::EffectKind;
use super::paths::{Access, Location};
use super::recorder::Recorder;
use super::text::{Text, UNKNOWN};
use super::web::{self, Reached};
use crate::base::Span;

/// These bounds keep the work linear where calls nest or are never closed.
const MAX_ARGUMENT_BYTES: usize = 1024;
const MAX_URLS: usize = 64;
const MAX_PATH_BYTES: usize = 1024;
const BODY_ARGUMENTS: &[&str] = &["data=", "data:", "body:", "json="];
const WRITING_METHODS: &[&str] = &["POST", "PUT", "PATCH", "DELETE"];

impl Recorder<'_> {
    /// The language is that of the program being read. Returns the shell commands that the code runs.
    pub fn code(&mut self, code: &Text, at: &Location) -> Vec<Text> {
        self.code_for(&self.source.program.clone(), code, at)
    }

    /// For code in the language of that interpreter.
    pub fn code_for(&mut self, interpreter: &str, code: &Text, at: &Location) -> Vec<Text> {
        let language = Language::of_program(interpreter);
        let masked = Masked::new(&code.text, language);
        let mut reader = Reader {
            recorder: self,
            code,
            masked: &masked,
            language,
            at,
            destination: None,
            commands: Vec::new(),
        };
        for name in masked.names() {
            reader.read_name(name);
        }
        reader.read_strings();
        reader.commands
    }
}

struct Reader<'a, 'b> {
    recorder: &'a mut Recorder<'b>,
    code: &'a Text,
    masked: &'a Masked,
    language: Language,
    at: &'a Location,
    /// Worked out at the first request.
    destination: Option<Destination>,
    commands: Vec<Text>,
}

/// Where requests go. A URL is often put in a variable first, so every URL in the code counts for every request.
#[derive(Debug, Clone, Copy)]
struct Destination {
    farthest: Option<Reached>,
    reaches_people: bool,
}

/// The spans are in the code.
struct Call {
    name: String,
    span: Span,
    arguments: Span,
}

impl Reader<'_, '_> {
    fn read_name(&mut self, span: Span) {
        let name = span
            .of(&self.masked.text)
            .replace("::", ".")
            .replace("->", ".");
        if calls::is_whole_environment(&name, self.masked.before(span), self.masked.after(span)) {
            self.recorder
                .record(self.code.locate(span), EffectKind::ReadsSecret);
        }
        let Some(arguments) = self.arguments_after(span) else {
            return;
        };
        let is_closed = self.masked.after(arguments).starts_with(')');
        let call = Call {
            name,
            span: Span::new(span.start, arguments.end + usize::from(is_closed)),
            arguments,
        };
        match calls::purpose_of(&call.name, arguments.of(&self.masked.text), self.language) {
            Some(purpose) => self.read_call(&call, purpose),
            None if calls::may_send(&call.name) && self.starts_with_url(&call) => {
                self.request(&call, Purpose::Sends);
            }
            None => {}
        }
    }

    fn starts_with_url(&self, call: &Call) -> bool {
        self.first_argument(call)
            .is_some_and(|first| web::is_url(&first.text))
    }

    /// None if the name is not called.
    fn arguments_after(&self, name: Span) -> Option<Span> {
        let after = self.masked.after(name);
        // Ruby and Elixir have methods such as `destroy!`.
        let rest = after.trim_start_matches('!').trim_start_matches(' ');
        let has_parentheses = rest.starts_with('(');
        let needs_parentheses = match self.language {
            Language::Python | Language::Php => true,
            // A template can follow a function's name at once.
            Language::JavaScript => !after.starts_with(STRING),
            // In `s/unlink/remove/`, the name is a part of a pattern.
            Language::Ruby | Language::Perl => {
                rest.starts_with(['/', '=', '|']) || self.masked.before(name).ends_with('/')
            }
            // In a language that is not known, a bare `unlink` may be anything.
            Language::Other => !name.of(&self.masked.text).contains('.'),
        };
        if needs_parentheses && !has_parentheses {
            return None;
        }
        let start = name.end + after.len() - rest.len() + usize::from(has_parentheses);
        let text = self.masked.text.get(start..)?;
        Some(Span::new(
            start,
            start + arguments_length(text, has_parentheses),
        ))
    }

    fn read_call(&mut self, call: &Call, purpose: Purpose) {
        let span = self.code.locate(call.span);
        match purpose {
            Purpose::Removes => {
                let path = self.path_of(call).unwrap_or(Text::unknown(span));
                self.recorder.touch(&path, Access::Remove, self.at);
            }
            Purpose::Writes => {
                if let Some(path) = self.path_of(call) {
                    self.recorder.touch(&path, Access::Put, self.at);
                }
            }
            Purpose::Opens => self.open(call),
            Purpose::Runs => self.run(call),
            Purpose::Manages(program) => {
                if let Some(command) = self.first_argument(call) {
                    self.commands
                        .push(Text::at(span, format!("{program} {}", command.text)));
                }
            }
            Purpose::Sends | Purpose::Fetches => self.request(call, purpose),
            Purpose::Mails => {
                self.recorder.record(span, EffectKind::Sends);
                self.recorder.record(span, EffectKind::ContactsPeople);
            }
            Purpose::Queries => self.query(call),
            Purpose::Wipes => self.recorder.record(span, EffectKind::Destroys),
        }
    }

    fn strings_of(&self, call: &Call) -> Vec<Text> {
        let strings = self.masked.strings_in(call.arguments);
        strings.map(|string| self.code.part(string)).collect()
    }

    /// None unless the first argument starts with a string.
    fn first_argument(&self, call: &Call) -> Option<Text> {
        let string = self.masked.strings_in(call.arguments).next()?;
        let (before, rest) = call.arguments.of(&self.masked.text).split_once(STRING)?;
        // One character may stand before it: the `f` of a format string, or the `[` of a list.
        if before.trim().len() > 1 && before != "Path(" {
            return None;
        }
        let first = self.code.part(string);
        // `'/tmp/' + name` is not `/tmp/`.
        if rest.trim_start_matches([STRING, ' ']).starts_with('+') {
            return Some(first.with(format!("{}{UNKNOWN}", first.text)));
        }
        Some(first)
    }

    /// The `x` in `Path("x").unlink()`. In `require("fs").unlink("x")`, the string before the call is no path.
    fn receiver(&self, call: &Call) -> Option<Text> {
        let string = self.masked.last_string_before(call.span.start)?;
        if !call.name.starts_with('.') || call.span.start - string.end > 2 {
            return None;
        }
        let before = self.masked.before(string).trim_end_matches(STRING);
        if self.language == Language::JavaScript
            || before.ends_with("require(")
            || before.ends_with("__import__(")
        {
            return None;
        }
        Some(self.code.part(string))
    }

    /// Put down to the whole call, so that all of it is marked.
    fn path_of(&self, call: &Call) -> Option<Text> {
        let path = self.receiver(call).or_else(|| self.first_argument(call))?;
        Some(Text::at(self.code.locate(call.span), path.text))
    }

    fn open(&mut self, call: &Call) {
        let strings = self.strings_of(call);
        let Some(path) = self.path_of(call) else {
            // In `open(os.path.join(home, ".env"))`, a part of the path still tells what is read.
            for part in &strings {
                self.recorder.touch(part, Access::Read, self.at);
            }
            return;
        };
        let mode = strings.get(1).filter(|mode| mode.text.len() <= 3);
        let access = match mode.and_then(|mode| mode.text.chars().next()) {
            Some('w') => Access::Overwrite,
            Some('a' | 'x') => Access::Edit,
            _ => Access::Read,
        };
        self.recorder.touch(&path, access, self.at);
    }

    fn run(&mut self, call: &Call) {
        let Some(first) = self.first_argument(call) else {
            return;
        };
        // `new Database("a.db").exec(…)` and `require("child_process").exec(…)` have the same name.
        if call.name == ".exec" {
            self.recorder.sql(&first);
        }
        let arguments = call.arguments.of(&self.masked.text).trim_start();
        // A lone word before further strings is a program with its arguments, which no shell reads.
        if !arguments.starts_with('[') && first.text.contains(' ') {
            self.commands.push(first);
            return;
        }
        let mut words = self.strings_of(call);
        for word in &mut words {
            *word = word.with(format!("'{}'", word.text.replace('\'', "")));
        }
        self.commands.extend(Text::joined(&words));
    }

    fn query(&mut self, call: &Call) {
        let mut parts = Vec::new();
        // Strings that are added together make one statement, and those after a comma are its parameters.
        for string in self.masked.strings_in(call.arguments) {
            let before = Span::new(call.arguments.start, string.start).of(&self.masked.text);
            if !parts.is_empty() && before.contains(',') {
                break;
            }
            parts.push(self.code.part(string));
        }
        if let Some(statement) = Text::joined(&parts) {
            self.recorder.sql(&statement);
        }
    }

    fn request(&mut self, call: &Call, purpose: Purpose) {
        let span = self.code.locate(call.span);
        let destination = self.destination();
        if destination.farthest.is_none() {
            self.recorder.reach_unknown(span);
        }
        let arguments = call.arguments.of(&self.masked.text);
        let strings = self.strings_of(call);
        let method = strings
            .iter()
            .map(|string| string.text.to_uppercase())
            .find(|string| WRITING_METHODS.contains(&string.as_str()));
        let sends = purpose == Purpose::Sends
            || method.is_some()
            || BODY_ARGUMENTS.iter().any(|key| arguments.contains(key));
        if !sends || destination.farthest == Some(Reached::Loopback) {
            return;
        }
        self.recorder.record(span, EffectKind::Sends);
        if destination.reaches_people {
            self.recorder.record(span, EffectKind::ContactsPeople);
        }
        if call.name.ends_with("delete") || method.as_deref() == Some("DELETE") {
            self.recorder.record(span, EffectKind::Destroys);
        }
    }

    fn destination(&mut self) -> Destination {
        if let Some(destination) = self.destination {
            return destination;
        }
        let mut destination = Destination {
            farthest: None,
            reaches_people: false,
        };
        let strings = self
            .masked
            .strings
            .iter()
            .map(|string| self.code.part(*string));
        for (index, url) in strings
            .filter(|string| web::is_url(&string.text))
            .enumerate()
        {
            // A long list of local URLs must not hide the one that is not.
            if index == MAX_URLS {
                self.recorder.reach_unknown(url.span);
                destination.farthest = Some(Reached::Unknown);
                break;
            }
            destination.farthest = destination.farthest.max(Some(self.recorder.reach(&url)));
            destination.reaches_people |= web::reaches_people(&url.text);
        }
        self.destination = Some(destination);
        destination
    }

    /// For the strings that matter whatever they are given to: our own store's path, and commands in backticks.
    fn read_strings(&mut self) {
        for span in &self.masked.strings {
            let string = self.code.part(*span);
            if string.text.len() < MAX_PATH_BYTES && self.recorder.names_store(&string, self.at) {
                let effect = EffectKind::ActsAsOwner("change the store".into());
                self.recorder.record(string.span, effect);
            }
            let before = Span::new(0, span.start).of(&self.code.text);
            if before.ends_with('`') && (self.language.runs_backticks() || before.ends_with("$`")) {
                self.commands.push(string);
            }
        }
    }
}

/// How much of the masked text is a call's arguments. Without parentheses, they end with the statement.
fn arguments_length(text: &str, has_parentheses: bool) -> usize {
    let mut depth = 0_usize;
    for (offset, c) in text.char_indices() {
        match c {
            // A string that has begun is taken whole, since a long query is still one argument.
            STRING if has_parentheses && depth <= 1 => {}
            _ if offset > MAX_ARGUMENT_BYTES => return offset,
            '(' => depth += 1,
            ')' if depth == 0 => return offset,
            ')' => depth -= 1,
            ';' | '\n' | '}' if !has_parentheses => return offset,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::tagger::tests::earned_by;

    #[test]
    fn a_long_query_and_deep_calls_are_still_read() {
        let columns = "a, ".repeat(1000);
        let long = format!("python -c 'c.execute(\"select {columns} b; drop table t\")'");
        assert_eq!(earned_by(&long), "delete");
        let deep = format!("node -e '{}db.users.deleteMany()'", "f(".repeat(2000));
        assert_eq!(earned_by(&deep), "delete");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn nothing_that_follows_hides_a_wipe(
            program in "python|node|ruby|php|lua",
            rest in r#"(open\(|\.unlink|system |fetch\(|"""|/\*|->|[ -~\né]){0,40}"#,
        ) {
            let earned = earned_by(&format!("{program} <<'END'\nUser.delete_all();\n{rest}\nEND"));
            prop_assert!(earned.contains("delete"));
        }
    }
}
