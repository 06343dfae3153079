//! Binds a cmdlet's arguments to its parameters, whichever way they were typed: by an alias, by a prefix, by position or
//! through a pipe. The catalogue then sees one spelling, in which paths and addresses are operands.

use super::with_slashes;
use crate::base::{Span, matches_any};
use crate::tagger::shell::Stream;
use crate::tagger::text::{Text, UNKNOWN};

pub struct Cmdlet {
    /// What the catalogue calls it.
    pub name: &'static str,
    aliases: &'static [&'static str],
    /// The parameters that take a value without being named, in order. The last takes any that are left.
    positional: &'static [&'static str],
    /// Its other parameters that take a value.
    named: &'static [&'static str],
}

const fn cmdlet(
    name: &'static str,
    aliases: &'static [&'static str],
    positional: &'static [&'static str],
    named: &'static [&'static str],
) -> Cmdlet {
    Cmdlet {
        name,
        aliases,
        positional,
        named,
    }
}

const PATH: &[&str] = &["-path"];
const CMDLETS: &[Cmdlet] = &[
    cmdlet(
        "remove-item",
        &["rm", "ri", "del", "erase", "rd", "rmdir"],
        PATH,
        &[],
    ),
    cmdlet("clear-content", &["clc"], PATH, &[]),
    cmdlet("set-content", &[], &["-path", "-value"], &[]),
    cmdlet("add-content", &["ac"], &["-path", "-value"], &[]),
    cmdlet(
        "out-file",
        &["tee-object", "tee", "export-csv", "export-clixml"],
        &["-path", "-encoding"],
        &["-inputobject", "-variable", "-width", "-delimiter"],
    ),
    cmdlet(
        "new-item",
        &["ni"],
        PATH,
        &["-itemtype", "-type", "-name", "-value", "-target"],
    ),
    cmdlet("mkdir", &["md"], PATH, &[]),
    cmdlet(
        "copy-item",
        &["cp", "cpi", "copy"],
        &["-path", "-destination"],
        &["-tosession", "-fromsession"],
    ),
    cmdlet(
        "move-item",
        &["mv", "mi", "move"],
        &["-path", "-destination"],
        &[],
    ),
    cmdlet("rename-item", &["ren", "rni"], &["-path", "-newname"], &[]),
    cmdlet(
        "get-content",
        &["cat", "gc", "type", "import-csv"],
        PATH,
        &[
            "-totalcount",
            "-tail",
            "-head",
            "-first",
            "-last",
            "-delimiter",
        ],
    ),
    cmdlet(
        "select-string",
        &["sls"],
        &["-pattern", "-path"],
        &["-context", "-inputobject"],
    ),
    cmdlet(
        "get-childitem",
        &["ls", "dir", "gci"],
        &["-path", "-filter"],
        &["-depth", "-attributes"],
    ),
    cmdlet(
        "get-item",
        &["gi", "resolve-path", "rvpa", "convert-path"],
        PATH,
        &[],
    ),
    cmdlet("test-path", &[], PATH, &["-pathtype"]),
    cmdlet("join-path", &[], &["-path", "-childpath"], &[]),
    cmdlet("cd", &["set-location", "sl", "chdir"], PATH, &[]),
    cmdlet("pushd", &["push-location"], PATH, &["-stackname"]),
    cmdlet("popd", &["pop-location"], &[], &[]),
    cmdlet("pwd", &["get-location", "gl"], &[], &[]),
    cmdlet(
        "echo",
        &["write-output", "write", "write-host"],
        &["-object"],
        &["-inputobject", "-foregroundcolor", "-backgroundcolor"],
    ),
    cmdlet("start-sleep", &["sleep"], &["-seconds"], &["-milliseconds"]),
    cmdlet(
        "where-object",
        &["where", "?", "sort-object", "sort"],
        &[],
        &[],
    ),
    cmdlet("foreach-object", &["%"], &["-process"], &["-membername"]),
    cmdlet("invoke-expression", &["iex"], &["-command"], &[]),
    cmdlet(
        "invoke-command",
        &["icm"],
        &["-scriptblock"],
        &["-computername", "-hostname", "-session", "-argumentlist"],
    ),
    cmdlet(
        "start-process",
        &["start", "saps"],
        &["-filepath", "-argumentlist"],
        &[
            "-args",
            "-workingdirectory",
            "-verb",
            "-windowstyle",
            "-redirectstandardoutput",
            "-redirectstandarderror",
        ],
    ),
    cmdlet(
        "invoke-webrequest",
        &["iwr", "invoke-restmethod", "irm"],
        &["-uri"],
        &[
            "-method",
            "-custommethod",
            "-body",
            "-form",
            "-infile",
            "-outfile",
            "-headers",
            "-contenttype",
            "-useragent",
            "-timeoutsec",
            "-proxy",
            "-token",
            "-authentication",
            "-websession",
            "-sessionvariable",
            "-maximumredirection",
            "-maximumretrycount",
            "-retryintervalsec",
        ],
    ),
    cmdlet(
        "send-mailmessage",
        &[],
        &["-to", "-subject", "-body", "-smtpserver"],
        &["-from", "-cc", "-bcc", "-attachments", "-port"],
    ),
];
/// Parameters with a value that many cmdlets have.
const COMMON_PARAMETERS: &[&str] = &[
    "-literalpath",
    "-lp",
    "-pspath",
    "-filepath",
    "-filter",
    "-include",
    "-exclude",
    "-encoding",
    "-credential",
    "-erroraction",
    "-ea",
    "-errorvariable",
    "-ev",
    "-warningaction",
    "-informationaction",
    "-progressaction",
    "-outvariable",
];
/// The parameters without a value that bear on what a cmdlet does.
const SWITCHES: &[&str] = &["-whatif", "-append", "-force", "-wait"];
/// Their values are given to the catalogue as operands, in this order.
const OPERANDS: &[&str] = &[
    "-path",
    "-destination",
    "-newname",
    "-uri",
    "-object",
    "-seconds",
];
/// Paths on these drives are a session's variables and functions, and no files.
const SESSION_DRIVES: &[&str] = &["env:*", "variable:*", "alias:*", "function:*"];
/// These take their first parameter from a pipe.
const PIPED_CMDLETS: &[&str] = &[
    "remove-item",
    "clear-content",
    "copy-item",
    "move-item",
    "rename-item",
    "get-content",
    "get-item",
    "get-childitem",
    "invoke-expression",
];

/// One word of a command.
pub struct Argument {
    pub value: Text,
    pub is_bare: bool,
    pub follows_comma: bool,
}

impl Argument {
    /// `@options` passes the entries of a table as parameters.
    pub fn is_splat(&self) -> bool {
        let name = self.value.text.strip_prefix('@');
        self.is_bare
            && name.is_some_and(|name| {
                !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            })
    }

    /// For `-Name` or `-Name:value`, the name in lower case and the value. Typographic dashes count too.
    fn as_parameter(&self) -> Option<(String, Option<Text>)> {
        let typed = self.value.text.strip_prefix(['-', '–', '—', '―'])?;
        if !self.is_bare {
            return None;
        }
        let (name, value) = typed.split_once(':').unwrap_or((typed, ""));
        let value = (!value.is_empty()).then(|| self.value.with(value));
        Some((format!("-{}", name.to_lowercase()), value))
    }
}

/// By its name or an alias, with or without its module.
pub fn find(typed: &str, arguments: &[Argument]) -> Option<&'static Cmdlet> {
    let typed = typed.to_lowercase();
    let name = match typed.split_once('\\') {
        Some((module, name)) if module.starts_with("microsoft.powershell.") => name,
        _ => &typed,
    };
    // Each of these is an alias in Windows PowerShell, and a program in later versions.
    let name = match name {
        "curl" | "wget"
            if has_word(
                arguments,
                &["-uri", "-method", "-body", "-outfile", "-infile"],
            ) =>
        {
            "iwr"
        }
        "sc" if !has_word(
            arguments,
            &["create", "delete", "config", "query", "start", "stop"],
        ) =>
        {
            "set-content"
        }
        name => name,
    };
    CMDLETS
        .iter()
        .find(|cmdlet| cmdlet.name == name || cmdlet.aliases.contains(&name))
}

fn has_word(arguments: &[Argument], words: &[&str]) -> bool {
    arguments
        .iter()
        .any(|argument| words.contains(&argument.value.text.to_lowercase().as_str()))
}

/// A cmdlet's arguments, by the full name of their parameter.
#[derive(Default)]
pub struct Bound {
    values: Vec<(&'static str, Text)>,
    switches: Vec<&'static str>,
}

impl Cmdlet {
    pub fn bind(&self, arguments: &[Argument], input: &Stream, span: Span) -> Bound {
        let mut bound = Bound::default();
        let mut unnamed = Vec::new();
        let mut awaiting_value = None;
        for list in arguments.chunk_by(|_, next| next.follows_comma) {
            let mut values: Vec<Text> = list.iter().map(|item| item.value.clone()).collect();
            if let Some((typed, attached)) = list.first().and_then(Argument::as_parameter) {
                awaiting_value = self.value_parameter(&typed);
                if awaiting_value.is_none() {
                    bound.add_switch(&typed, attached.as_ref());
                    continue;
                }
                values.splice(..1, attached);
                if values.is_empty() {
                    continue;
                }
            }
            match awaiting_value.take() {
                Some(parameter) => bound.add(parameter, values),
                None => unnamed.push(values),
            }
        }

        let mut free: Vec<&str> = self
            .positional
            .iter()
            .copied()
            .filter(|name| !bound.has(name))
            .collect();
        if PIPED_CMDLETS.contains(&self.name)
            && *input != Stream::Terminal
            && unnamed.len() < free.len()
            && (unnamed.is_empty() || self.name != "get-childitem")
            && free.first() == self.positional.first()
        {
            let piped = match input {
                Stream::Known(text) => Text::at(span, &text.text),
                _ => Text::unknown(span),
            };
            bound.add(free.remove(0), vec![piped]);
        }
        for (position, values) in unnamed.into_iter().enumerate() {
            if let Some(parameter) = free.get(position).or(self.positional.last()) {
                bound.add(parameter, values);
            }
        }
        bound
    }

    /// The full name of the parameter that starts so, if it takes a value.
    fn value_parameter(&self, typed: &str) -> Option<&'static str> {
        // On Linux `rm -f data` runs the real `rm`, so one letter must not pass for `-Filter` and swallow the path.
        let common = if typed.len() > 2 {
            COMMON_PARAMETERS
        } else {
            &[]
        };
        let mut names = self.positional.iter().chain(self.named).chain(common);
        let name = names.find(|name| typed.len() > 1 && name.starts_with(typed))?;
        Some(match *name {
            "-filepath" if self.name == "start-process" => "-filepath",
            "-literalpath" | "-lp" | "-pspath" | "-filepath" => "-path",
            "-args" => "-argumentlist",
            "-custommethod" => "-method",
            name => name,
        })
    }
}

impl Bound {
    fn add(&mut self, parameter: &'static str, values: Vec<Text>) {
        for value in values {
            if parameter == "-path" || parameter == "-argumentlist" {
                // A list in brackets or from a pipe has one item a line.
                self.values
                    .extend(value.text.lines().map(|line| (parameter, value.with(line))));
            } else {
                self.values.push((parameter, value));
            }
        }
    }

    fn add_switch(&mut self, typed: &str, value: Option<&Text>) {
        // `-WhatIf:$false` is no dry run, and nor is `-WhatIf:$maybe` for sure.
        let is_on = value.is_none_or(|value| value.text == "true");
        if is_on && typed.len() > 2 {
            self.switches
                .extend(SWITCHES.iter().find(|name| name.starts_with(typed)));
        }
    }

    fn has(&self, parameter: &str) -> bool {
        self.values.iter().any(|(name, _)| *name == parameter)
    }

    pub fn has_switch(&self, switch: &str) -> bool {
        self.switches.contains(&switch)
    }

    pub fn values(&self, parameter: &str) -> Vec<Text> {
        let given = self.values.iter().filter(|(name, _)| *name == parameter);
        given.map(|(_, value)| value.clone()).collect()
    }

    /// The command as the catalogue reads it: `remove-item -force -- data`. `typed` is its first word.
    pub fn words(&self, cmdlet: &Cmdlet, typed: &Text) -> Vec<Text> {
        let mut words = vec![typed.with(cmdlet.name)];
        words.extend(self.switches.iter().map(|switch| typed.with(*switch)));
        for (name, value) in &self.values {
            if !OPERANDS.contains(name) {
                words.push(value.with(format!("{name}={}", with_slashes(value).text)));
            }
        }
        words.push(typed.with("--"));
        for parameter in OPERANDS {
            for value in self.values(parameter) {
                if cmdlet.name != "remove-item"
                    || !matches_any(SESSION_DRIVES, &value.text.to_lowercase())
                {
                    words.push(self.operand(parameter, &value));
                }
            }
        }
        words
    }

    fn operand(&self, parameter: &str, value: &Text) -> Text {
        match parameter {
            "-object" => value.clone(),
            // The new name is in the folder of the old one.
            "-newname" => {
                let old = with_slashes(&self.values("-path").pop().unwrap_or_default());
                let folder = old.text.trim_end_matches(|c| c != '/');
                value.with(format!("{folder}{}", value.text))
            }
            _ => with_slashes(value),
        }
    }

    /// The paths that a cmdlet gives to the next one, if it is one that finds or builds paths.
    pub fn printed(&self, cmdlet: &Cmdlet, span: Span) -> Option<Stream> {
        let mut paths = self.values("-path");
        let ending = match cmdlet.name {
            "get-item" => String::new(),
            "join-path" => self
                .values("-childpath")
                .iter()
                .flat_map(|child| ["/", &child.text])
                .collect(),
            "get-childitem" => match self.values("-filter").as_slice() {
                [name] => format!(
                    "/{UNKNOWN}/{}",
                    name.text.replace('*', &UNKNOWN.to_string())
                ),
                _ => format!("/{UNKNOWN}"),
            },
            _ => return None,
        };
        // Many paths with a long ending each would take quadratic space.
        if paths.len() > 16 {
            return None;
        }
        if paths.is_empty() {
            paths.push(Text::at(span, "."));
        }
        let lines: Vec<String> = paths
            .iter()
            .map(|path| format!("{}{ending}", path.text))
            .collect();
        Some(Stream::Known(Text::at(span, lines.join("\n"))))
    }
}
