//! Makes up a call that a rule matches, so that the owner can see what adding or removing the rule does.

use serde_json::json;

use super::rule::{DEFAULT_BRANCH, SIDE_BRANCH};
use super::{Condition, HouseRule, RuleAccess};
use crate::rules::eval::{ExampleCall, ExampleInput};
use crate::rules::policy::{Category, Permission};

impl HouseRule {
    /// It is only an illustration. What a comparison says of the direction does not rest on it.
    pub fn example(&self) -> ExampleCall {
        let mut example = ExampleCall::new(self.example_input());
        example.assumes.agent = self.instance(Condition::Agent);
        example.assumes.branch = self.example_branch();
        example.assumes.undoable = self.undoable;
        example
    }

    fn example_input(&self) -> ExampleInput {
        if let Some(tool) = self.instance(Condition::Mcp) {
            let name = if tool.contains('/') || tool.starts_with("mcp__") {
                tool
            } else {
                format!("{tool}/example")
            };
            let input = match self.instance(Condition::Domain) {
                Some(host) => json!({ "url": format!("https://{host}/") }),
                None => json!({}),
            };
            return ExampleInput::Tool { name, input };
        }
        let command = self
            .instance(Condition::Command)
            .unwrap_or_else(|| self.likely_command().into());
        let mut words: Vec<String> = self.instance(Condition::Env).into_iter().collect();
        words.push(command.clone());
        words.extend(self.instance(Condition::Option));
        if command == "git push" {
            words.extend(
                self.example_branch()
                    .map(|branch| format!("origin {branch}")),
            );
        }
        match self.instance(Condition::Path) {
            Some(path) => {
                words.push(shell_words::quote(path.trim_start_matches("./")).replace("'~/", "~/'"))
            }
            None if command == "rm" => words.push("notes.txt".into()),
            None => {}
        }
        words.extend(
            self.instance(Condition::Domain)
                .map(|host| format!("https://{host}/")),
        );
        ExampleInput::Command(words.join(" "))
    }

    /// For a rule that names no command.
    fn likely_command(&self) -> &'static str {
        let removes = self.covers.contains(Category::Delete) || self.undoable.is_some();
        if self.has(Condition::Path) && self.access == RuleAccess::Read {
            "cat"
        } else if removes {
            "rm"
        } else if self.has(Condition::Path) {
            "echo text >>"
        } else if self.has(Condition::Domain) && self.verdict != Permission::May {
            "curl"
        } else if self.has(Condition::Domain) {
            "curl -d text"
        } else if self.has(Condition::Branch) || self.covers.contains(Category::Send) {
            "git push"
        } else {
            "make"
        }
    }

    fn example_branch(&self) -> Option<String> {
        let branch = self.instance(Condition::Branch)?;
        Some(match branch.as_str() {
            SIDE_BRANCH => "fix/example".into(),
            DEFAULT_BRANCH => "main".into(),
            _ => branch,
        })
    }

    /// A text that the condition's first pattern matches.
    fn instance(&self, condition: Condition) -> Option<String> {
        let pattern = self.patterns(condition).first()?.split('|').next()?;
        let mut text = pattern.replace("**/", "").replace("**", "*");
        // `prod*` reads best as `prod`, while `fix/*` and `*.log` need a word.
        if let Some(start) = text.strip_suffix('*')
            && start.ends_with(char::is_alphanumeric)
        {
            text = start.into();
        }
        Some(text.replace('*', "example"))
    }
}
