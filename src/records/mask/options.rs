//! Finds the secrets in options that only their program makes secret: `-p` is a password to `mysql` and a port to `ssh`.

use std::ops::Range;

use super::fields::read_cookies;
use super::source::Source;
use super::values::{QUOTES, is_stand_in, value_at};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `-p secret` or `-psecret`
    Password,
    /// Only `-psecret`. After a space comes an operand, such as the database.
    Attached,
    /// `-u name:secret`. Samba puts `%` between the two.
    UserAndPassword,
    /// `-b name=secret`
    Cookies,
}

/// Some programs or subcommands, their options that take a secret, and how it is written.
type Row = (&'static [&'static str], &'static [&'static str], Form);

const ROWS: &[Row] = &[
    (
        &["curl"],
        &["-u", "-U", "--user", "--proxy-user"],
        Form::UserAndPassword,
    ),
    (&["smbclient"], &["-U"], Form::UserAndPassword),
    (&["curl"], &["-b"], Form::Cookies),
    (
        &["http", "https", "xh"],
        &["-a", "--auth"],
        Form::UserAndPassword,
    ),
    (
        &[
            "mysql",
            "mysqldump",
            "mysqladmin",
            "mysqlimport",
            "mysqlcheck",
            "mariadb",
            "mariadb-dump",
        ],
        &["-p"],
        Form::Attached,
    ),
    (&["7z", "7za", "rar", "unrar"], &["-p"], Form::Attached),
    // This is the subcommand of docker, podman, helm, az, oc and many more.
    (&["login"], &["-p"], Form::Password),
    (
        &[
            "sshpass",
            "twine",
            "cqlsh",
            "cypher-shell",
            "mongo",
            "mongosh",
            "mongodump",
            "mongorestore",
            "mongoexport",
            "mongoimport",
        ],
        &["-p"],
        Form::Password,
    ),
    (&["redis-cli", "valkey-cli"], &["-a"], Form::Password),
    (
        &[
            "sqlcmd",
            "bcp",
            "zip",
            "unzip",
            "mosquitto_pub",
            "mosquitto_sub",
            "ipmitool",
        ],
        &["-P"],
        Form::Password,
    ),
    (
        &[
            "ldapsearch",
            "ldapadd",
            "ldapmodify",
            "ldapdelete",
            "add-generic-password",
        ],
        &["-w"],
        Form::Password,
    ),
    (&["openssl"], &["-k", "-passin", "-passout"], Form::Password),
    (&["ssh-keygen"], &["-N", "-P"], Form::Password),
    (&["secret"], &["-b", "--body", "--value"], Form::Password),
    // These end the options of the program that runs them, as in `sshpass -e ssh -p 22`.
    (&["ssh", "scp", "sftp", "rsync"], &[], Form::Password),
];

pub fn secrets(source: &Source<'_>) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut program: Option<Range<usize>> = None;
    let mut previous = 0..0;
    let mut read_to = 0;
    for word in source.runs(|c| !c.is_whitespace() && !";&|()`".contains(c)) {
        let gap = previous.end..word.start;
        if program
            .as_ref()
            .is_some_and(|program| ends_command(source, program, &gap))
        {
            program = None;
        }
        if word.start < read_to {
            previous = word;
            continue;
        }
        if is_program(source.slice(&word), source.slice(&previous)) {
            program = Some(word.clone());
        } else if let Some(program) = &program
            && let Some((form, start)) = option_at(source, program, &word)
        {
            read_to = read_option(source, form, start, &mut secrets);
        }
        previous = word;
    }
    secrets
}

fn ends_command(source: &Source<'_>, program: &Range<usize>, gap: &Range<usize>) -> bool {
    // The `&` in `curl 'x?a&b' -u …` ends nothing.
    if source.is_quoted(gap.start) && !source.is_quoted(program.end) {
        return false;
    }
    let between = source.slice(gap);
    let is_continued = source.before(gap.start).ends_with('\\');
    between.contains([';', '&', '|']) || (between.contains('\n') && !is_continued)
}

fn program_name(word: &str) -> &str {
    let word = word.trim_start_matches(QUOTES).trim_end_matches(".exe");
    word.rsplit_once("bin/").map_or(word, |(_, name)| name)
}

/// A program can stand anywhere, as in `docker exec db mysql`, but `find -name mysql -print` runs none.
fn is_program(word: &str, previous: &str) -> bool {
    let name = program_name(word);
    let is_value = [
        "find", "-name", "-iname", "--name", "-u", "-h", "-user", "-group",
    ]
    .contains(&previous);
    !is_value && ROWS.iter().any(|(programs, ..)| programs.contains(&name))
}

/// The form of the secret that this word introduces, and where it starts.
fn option_at(
    source: &Source<'_>,
    program: &Range<usize>,
    word: &Range<usize>,
) -> Option<(Form, usize)> {
    let typed = source.slice(word);
    let name = source
        .slice(program)
        .rsplit(['/', '"', '\''])
        .next()?
        .trim_end_matches(".exe");
    for (programs, options, form) in ROWS {
        if !programs.contains(&name) {
            continue;
        }
        for option in *options {
            let is_whole =
                typed == *option || (*form == Form::UserAndPassword && ends_cluster(typed, option));
            if is_whole && *form != Form::Attached {
                let start = source.run(word.end, |c| c == ' ').end;
                return (!source.after(start).starts_with('-')).then_some((*form, start));
            }
            if let Some(attached) = typed.strip_prefix(option)
                && !attached.is_empty()
                && (option.len() == 2 || attached.starts_with('='))
            {
                let value = attached.strip_prefix('=').unwrap_or(attached);
                return Some((*form, word.end - value.len()));
            }
        }
    }
    None
}

/// Whether the word is several short options of which this is the last, as `-su` is for `-u`.
fn ends_cluster(word: &str, option: &str) -> bool {
    let letters = word.strip_prefix('-').unwrap_or_default();
    letters.chars().all(|c| c.is_ascii_alphabetic())
        && letters.ends_with(option.trim_start_matches('-'))
        && option.len() == 2
}

/// Adds the option's secret, and returns where its value ends.
fn read_option(
    source: &Source<'_>,
    form: Form,
    start: usize,
    secrets: &mut Vec<Range<usize>>,
) -> usize {
    let mut value = value_at(source, start);
    let end = value.range.end;
    if form == Form::Cookies {
        return read_cookies(source, value.range.start, secrets).max(end);
    }
    if form == Form::UserAndPassword {
        match source.slice(&value.range).split_once([':', '%']) {
            // Some services take their key as the user's name, with no password.
            Some((_, "")) if !source.after(end).starts_with(['$', '"', '\'']) => {
                value.range.end -= 1
            }
            Some((_, "")) => value = value_at(source, end),
            Some((user, _)) => value.range.start += user.len() + 1,
            None => return end,
        }
    }
    if !is_stand_in(source, &value) {
        secrets.push(value.range);
    }
    end
}
