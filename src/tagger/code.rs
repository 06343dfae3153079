//! The plain cases in a script for Python, Node and their like, and in what a database client is given.

use super::effect::EffectKind;
use super::paths::{Access, Location};
use super::recorder::Recorder;
use super::text::{Text, UNKNOWN};
use super::web::{self, Reached};
use crate::base::Span;
use crate::base::matches_wildcard as fits;
use crate::rules::policy::{Category, Fact};

#[derive(Clone, Copy)]
enum Effect {
    Removes,
    Writes,
    /// Reads, or writes if a mode says so.
    Opens,
    Runs,
    Sends,
    Fetches,
    Mails,
    Queries,
}

/// By the dotted name that is called.
const CALLS: &[(&str, Effect)] = &[
    (
        "*rmtree|os.remove|os.removedirs|*.rmdir|rmdir|unlink|*.unlink|*rmSync|*unlinkSync|*rmdirSync|fs*.rm|\
         *.removeSync|rimraf*|FileUtils.rm*|File.delete|Deno.remove*",
        Effect::Removes,
    ),
    (
        "*writeFile|*writeFileSync|*appendFile|*appendFileSync|*.write_text|*.write_bytes|File.write|file_put_contents",
        Effect::Writes,
    ),
    (
        "open|io.open|*readFile|*readFileSync|*.read_text|*.read_bytes|File.read*|File.open|file_get_contents|\
         *dotenv_values|*load_dotenv",
        Effect::Opens,
    ),
    (
        "os.system|system|os.popen|subprocess.*|Popen|check_output|check_call|*execSync|*execFileSync|*spawnSync|\
         *child_process.exec|.exec|shell_exec",
        Effect::Runs,
    ),
    (
        "requests.post|requests.put|requests.patch|requests.delete|httpx.post|httpx.put|httpx.patch|httpx.delete|\
         axios.post|axios.put|axios.patch|axios.delete|session.post|*HTTP.post*|*.upload_file|*.put_object",
        Effect::Sends,
    ),
    (
        "requests.get|requests.head|requests.request|httpx.get|axios.get|*urlopen|*urlretrieve|*request.Request|\
         fetch|http*.get|http*.request",
        Effect::Fetches,
    ),
    ("smtplib.SMTP*|*.sendmail|*.sendMail", Effect::Mails),
    ("*.execute|*.executescript|*.query", Effect::Queries),
];
const ERASING: &str =
    "drop|delete|truncate|flushall|flushdb|del|unlink|deleteone|deletemany|dropdatabase|remove";

/// The text with its strings and comments blanked, and the span of each string's inside.
fn split(code: &str, comments: &[&str]) -> (String, Vec<Span>) {
    let (mut bare, mut strings) = (String::new(), Vec::new());
    while let Some(rest) = code.get(bare.len()..).filter(|rest| !rest.is_empty()) {
        let quote = ["\"\"\"", "'''", "\"", "'", "`"]
            .into_iter()
            .find(|quote| rest.starts_with(quote));
        let blanked = if let Some((quote, inside)) =
            quote.and_then(|quote| Some((quote, rest.strip_prefix(quote)?)))
        {
            let mut is_escaped = false;
            let end = inside.char_indices().find(|(at, c)| {
                let ends = !is_escaped
                    && (inside
                        .get(*at..)
                        .is_some_and(|tail| tail.starts_with(quote))
                        || (*c == '\n' && ["'", "\""].contains(&quote)));
                is_escaped = !is_escaped && *c == '\\';
                ends
            });
            let (start, length) = (
                bare.len() + quote.len(),
                end.map_or(inside.len(), |(at, _)| at),
            );
            strings.push(Span::new(start, start + length));
            (length + 2 * quote.len()).min(rest.len())
        } else if comments.iter().any(|mark| rest.starts_with(mark))
            && bare.chars().next_back().is_none_or(char::is_whitespace)
        {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            bare.extend(rest.chars().next());
            0
        };
        bare.extend(std::iter::repeat_n(' ', blanked));
    }
    (bare, strings)
}

impl Recorder<'_> {
    pub fn sql(&mut self, script: &Text) {
        let (bare, _) = split(&script.text, &["--"]);
        let (mut end, mut last) = (0, String::new());
        for word in bare.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let name = word
                .trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_')
                .to_lowercase();
            end += word.len();
            if fits(ERASING, &name) && !fits("on|grant|revoke|after|before|of|for", &last) {
                self.record(
                    script.locate(Span::new(end - word.len(), end)),
                    EffectKind::Destroys,
                );
            }
            last = if name.is_empty() { last } else { name };
        }
    }

    /// Returns the shell commands that it runs.
    pub fn code(&mut self, script: &Text, at: &Location) -> Vec<Text> {
        let (bare, strings) = split(&script.text, &["#", "// "]);
        let (mut commands, is_name) = (Vec::new(), |c: char| {
            c.is_alphanumeric() || "_.:".contains(c)
        });
        let urls: Vec<_> = strings
            .iter()
            .map(|span| script.part(*span))
            .filter(|text| web::is_url(&text.text))
            .take(64)
            .collect();
        for (open, _) in bare.match_indices('(') {
            let start = Span::new(0, open).of(&bare).trim_end_matches(is_name).len();
            let name = Span::new(start, open).of(&bare);
            let Some((_, effect)) = CALLS.iter().find(|(pattern, _)| fits(pattern, name)) else {
                continue;
            };
            let mut depth = 0_usize;
            let length = Span::new(open, bare.len())
                .of(&bare)
                .bytes()
                .take(4096)
                .position(|byte| {
                    depth = (depth + usize::from(byte == b'('))
                        .saturating_sub(usize::from(byte == b')'));
                    depth == 0
                });
            let inside = Span::new(open, length.map_or(bare.len(), |length| open + length));
            let within = |span: Span| {
                strings
                    .iter()
                    .skip(strings.partition_point(|one| one.start < span.start))
                    .take_while(move |one| one.end <= span.end)
            };
            let arguments: Vec<_> = within(inside).map(|span| script.part(*span)).collect();
            let span = script.locate(Span::new(start, (inside.end + 1).min(bare.len())));
            // `Path("x").unlink()` has its path before it, and `open(name, "w")` has none.
            let on_object = strings.iter().rfind(|one| one.end <= start).filter(|one| {
                name.starts_with('.') && start - one.end <= 2 && !fits("*Sync|*File", name)
            });
            let is_first = |one: &&Span| Span::new(open + 1, one.start).of(&bare).trim().len() <= 1;
            let path = on_object
                .or(within(inside).next().filter(is_first))
                .map(|span| script.part(*span));
            let path = path.map(|path| Text { span, ..path });
            match (effect, path) {
                (Effect::Removes, path) => self.touch(
                    &path.unwrap_or(Text {
                        text: UNKNOWN.into(),
                        span,
                        start: None,
                    }),
                    Access::Remove,
                    at,
                ),
                (Effect::Writes, Some(path)) => self.touch(&path, Access::Put, at),
                (Effect::Opens, Some(path)) => {
                    let mode = arguments
                        .get(1)
                        .and_then(|mode| mode.text.chars().next().filter(|_| mode.text.len() <= 3));
                    let touch = [
                        ('w', Access::Overwrite),
                        ('a', Access::Edit),
                        ('x', Access::Edit),
                    ]
                    .into_iter()
                    .find(|(letter, _)| Some(*letter) == mode);
                    self.touch(&path, touch.map_or(Access::Read, |(_, touch)| touch), at);
                }
                (Effect::Opens, None) => arguments
                    .iter()
                    .for_each(|part| self.touch(part, Access::Read, at)),
                (Effect::Runs, Some(_))
                    if inside
                        .of(&bare)
                        .trim_start_matches(['(', ' '])
                        .starts_with('[')
                        || name.contains("File")
                        || name.contains("spawn") =>
                {
                    let quoted: Vec<_> = arguments
                        .iter()
                        .map(|word| word.with(format!("'{}'", word.text.replace('\'', ""))))
                        .collect();
                    commands.extend(Text::joined(&quoted));
                }
                (Effect::Runs, path) => commands.extend(path),
                (Effect::Queries, _) => arguments.iter().take(1).for_each(|query| self.sql(query)),
                (Effect::Mails, _) => [Category::Send, Category::ContactPeople]
                    .into_iter()
                    .for_each(|one| {
                        self.record(
                            span,
                            EffectKind::Declared {
                                fact: Fact::Category(one),
                                target: None,
                            },
                        )
                    }),
                (Effect::Sends | Effect::Fetches, _) => {
                    let has_body = ["data=", "body:", "json="]
                        .iter()
                        .any(|key| inside.of(&bare).contains(key));
                    let sends = matches!(effect, Effect::Sends)
                        || has_body
                        || arguments
                            .iter()
                            .any(|word| fits("POST|PUT|PATCH|DELETE", &word.text));
                    let farthest = urls.iter().map(|url| self.reach(url)).max();
                    if farthest.is_none() {
                        self.reach_unknown(span);
                    }
                    if sends && farthest != Some(Reached::Loopback) {
                        self.record(span, EffectKind::Sends);
                        let people = urls
                            .iter()
                            .any(|url| web::reaches_people(&url.text))
                            .then_some(Category::ContactPeople);
                        people
                            .into_iter()
                            .chain(name.ends_with("delete").then_some(Category::Delete))
                            .for_each(|one| {
                                self.record(
                                    span,
                                    EffectKind::Declared {
                                        fact: Fact::Category(one),
                                        target: None,
                                    },
                                )
                            });
                    }
                }
                (Effect::Writes, None) => {}
            }
        }
        for whole in [
            "os.environ)",
            "os.environ.items(",
            "process.env)",
            "process.env,",
        ] {
            if let Some(start) = bare.find(whole) {
                self.record(
                    script.locate(Span::new(start, start + whole.len() - 1)),
                    EffectKind::ReadsSecret,
                );
            }
        }
        if let Some(word) = strings
            .iter()
            .map(|span| script.part(*span))
            .find(|word| word.text.len() < 1024 && self.names_store(word, at))
        {
            self.record(
                word.span,
                EffectKind::ActsAsOwner("change the store".into()),
            );
        }
        commands
    }
}
