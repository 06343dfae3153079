//! The name that a tag gives its program, such as `gh pr create`. A grant to "this program" compares these names.
//!
//! A name goes as deep as the catalogue tells subcommands apart, or a yes to `gh pr create` would cover `gh pr merge`.

use super::{Arguments, Behaviour, Choices, Condition, Program, cloud_verbs};
use crate::base::matches_any;
use crate::rules::TagRules;
use crate::tagger::text::Text;

/// Where no verb is recognised, this many operands stand in the name, so that the verb is among them.
const MAX_GROUPS_AND_VERB: usize = 5;

/// What a name that the owner typed for a grant stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Named {
    /// Tags can carry this very name.
    Command,
    /// Tags carry longer names that start with it: `gh pr`.
    Group,
    /// No tag ever carries it. A command that is typed so is named by `instead`.
    Nothing { instead: String },
}

/// What one rule of the catalogue says about a command's operands.
#[derive(Debug, Default)]
struct Depth {
    /// How many of the operands are subcommands.
    levels: usize,
    /// Whether the rule names a subcommand deeper than the operands go.
    goes_deeper: bool,
}

/// The operands that say what the program is to do.
pub fn subcommands<'a>(program: &Program, arguments: &Arguments<'a>) -> Vec<&'a Text> {
    let operands = arguments.lowercase_operands();
    let by_rules = program
        .rules
        .iter()
        .map(|rule| depth(rule.conditions, operands).levels)
        .max()
        .unwrap_or_default();
    arguments
        .operands()
        .take(by_rules.max(program.subcommand_levels))
        .collect()
}

pub fn full_name(program_name: &str, subcommands: &[&Text], words: &[Text]) -> String {
    let mut name = program_name.to_owned();
    for subcommand in subcommands {
        // Names are stored unmasked, so a URL, a setting or a secret that stands among the subcommands stays out.
        let is_word = subcommand
            .text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_:.+".contains(c));
        if is_word && !follows_secret_option(subcommand, words) {
            name.push(' ');
            name.push_str(&subcommand.text);
        }
    }
    name
}

fn follows_secret_option(word: &Text, words: &[Text]) -> bool {
    let Some(before) = words
        .iter()
        .take_while(|other| !std::ptr::eq(*other, word))
        .last()
    else {
        return false;
    };
    matches_any(
        &["--*token", "--*secret", "--*password", "--*key"],
        &before.text,
    )
}

/// `typed` has one space between its words. `owner_rules` can name the subcommands of programs that we do not know.
pub fn look_up<'a>(typed: &str, owner_rules: impl IntoIterator<Item = &'a TagRules>) -> Named {
    let owner_names: Vec<_> = owner_rules
        .into_iter()
        .flat_map(|rules| rules.programs.keys())
        .collect();
    if owner_names
        .iter()
        .any(|name| name.starts_with(&format!("{typed} ")))
    {
        return Named::Group;
    }
    if typed.contains(' ') && owner_names.iter().any(|name| *name == typed) {
        return Named::Command;
    }
    let mut words = typed.split(' ');
    let path = words.next().unwrap_or_default();
    let words: Vec<_> = words.map(|word| Text::found_in(typed, word)).collect();
    let file_name = path.rsplit('/').next().unwrap_or(path);
    let Some(program) = super::find(file_name) else {
        return if words.is_empty() {
            Named::Command
        } else {
            Named::Nothing {
                instead: path.into(),
            }
        };
    };
    let arguments = Arguments::sort(program, &words);
    let name = full_name(file_name, &subcommands(program, &arguments), &words);
    let all_operands: Vec<_> = arguments.operands().collect();
    let is_only_words = full_name(file_name, &all_operands, &words) == typed;
    if is_only_words && is_group(program, &arguments) {
        Named::Group
    } else if name == typed {
        Named::Command
    } else {
        Named::Nothing { instead: name }
    }
}

/// Whether further subcommands can follow the operands.
fn is_group(program: &Program, arguments: &Arguments<'_>) -> bool {
    let operands = arguments.lowercase_operands();
    if operands.len() < program.subcommand_levels {
        return true;
    }
    // Any words can lead to a later subcommand, until one has been reached. A verb that we do not know takes no
    // operand, and shows by sending.
    let has_reached_one = program.matches(arguments).iter().any(|found| {
        found.taken > 0 || (found.behaviour == Behaviour::Sends && !operands.is_empty())
    });
    !has_reached_one
        && program
            .rules
            .iter()
            .any(|rule| depth(rule.conditions, operands).goes_deeper)
}

/// A choice that starts with a letter names a subcommand. `*.json` and `+*` are patterns for other operands.
pub fn are_subcommands(choices: Choices) -> bool {
    choices
        .first()
        .is_some_and(|choice| choice.starts_with(|c: char| c.is_ascii_lowercase()))
}

/// Follows a rule's conditions on words for as long as they hold.
fn depth(conditions: &[Condition], operands: &[String]) -> Depth {
    let mut depth = Depth::default();
    let mut taken = 0;
    for condition in conditions {
        let rest = operands.get(taken..).unwrap_or_default();
        let (choices, position) = match *condition {
            Condition::Word(choices) => (choices, next_is(choices, rest).then_some(0)),
            Condition::OtherWord(choices) => (
                choices,
                (!rest.is_empty() && !next_is(choices, rest)).then_some(0),
            ),
            Condition::LaterWord(choices) => (
                choices,
                rest.iter().position(|word| matches_any(choices, word)),
            ),
            Condition::NextIsNot(choices) if next_is(choices, rest) => break,
            Condition::Verb(choices) => {
                if let Some(up_to_verb) = cloud_verbs::taken_by(choices, rest) {
                    depth.levels = taken + up_to_verb;
                }
                break;
            }
            Condition::ChangingVerb => return depth_of_verb(taken, rest),
            _ => continue,
        };
        let is_subcommand = are_subcommands(choices);
        let may_skip = matches!(condition, Condition::LaterWord(_));
        // `pr create` shows that whatever follows `pr` is a subcommand, also one that the catalogue does not list.
        if is_subcommand && !may_skip && depth.levels == taken && !rest.is_empty() {
            depth.levels = taken + 1;
        }
        let Some(skipped) = position else {
            depth.goes_deeper = is_subcommand && (may_skip || rest.is_empty());
            break;
        };
        taken += skipped + 1;
        if is_subcommand {
            depth.levels = taken;
        }
    }
    depth
}

fn next_is(choices: Choices, operands: &[String]) -> bool {
    operands
        .first()
        .is_some_and(|word| matches_any(choices, word))
}

/// A name ends with its verb, or a yes to `gcloud compute instances stop` would cover `gcloud compute instances reset`.
fn depth_of_verb(taken: usize, rest: &[String]) -> Depth {
    match cloud_verbs::position(rest) {
        Some(index) => Depth {
            levels: taken + index + 1,
            goes_deeper: false,
        },
        None => Depth {
            levels: taken + rest.len().min(MAX_GROUPS_AND_VERB),
            goes_deeper: cloud_verbs::only_read(rest),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cloud_command_is_named_up_to_its_verb() {
        for (typed, name) in [
            ("aws ec2 stop-instances i-1", "aws ec2 stop-instances"),
            (
                "gcloud compute instances stop web",
                "gcloud compute instances stop",
            ),
            (
                "gcloud beta run services delete web",
                "gcloud beta run services delete",
            ),
            ("az vm generalize -n web", "az vm generalize"),
            ("fly machine stop 1", "fly machine stop"),
            ("kubectl rollout undo web", "kubectl rollout undo"),
            ("terraform state rm a.b", "terraform state rm"),
            ("docker image prune -f", "docker image prune"),
        ] {
            assert_eq!(
                look_up(typed, []),
                Named::Nothing {
                    instead: name.into()
                }
            );
            assert_eq!(look_up(name, []), Named::Command, "{name}");
        }
    }

    #[test]
    fn the_words_before_a_verb_are_a_group() {
        for typed in [
            "gcloud",
            "gcloud compute",
            "gcloud compute instances",
            "aws ec2",
            "az vm",
            "docker image",
        ] {
            assert_eq!(look_up(typed, []), Named::Group, "{typed}");
        }
    }
}
