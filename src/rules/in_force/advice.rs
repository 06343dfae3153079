//! What the owner should know of a version, and the gate need not: the findings beside the rules file, and whether each
//! limit is enforced. It is worked out for the console and `lint`, and never for a call.

use super::ParsedLayer;
use crate::base::{Code, Finding, Keyword, Place, Span, excerpt};
use crate::rules::policy::{Limit, Permission, Scope, ScopeKind};
use crate::rules::starter::Role;
use crate::rules::{Part, Sources, TagRule};

/// How the gate holds an agent to a limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Enforcement {
    /// It adds up the spending.
    BySum,
    /// A command with all of its tags crosses it.
    ByTags,
    /// Its one category is `never`.
    ByPermission,
    /// A house rule gives it as its `why`.
    ByHouseRule { line: usize },
    /// Agents and the owner read it, and it changes no verdict.
    OnlyShown,
}

impl ParsedLayer {
    pub fn enforcement(&self, limit: &Limit) -> Enforcement {
        let is_never = |category| {
            let line = self.policy().rules.permission(category);
            line.is_some_and(|line| line.permission == Permission::Never)
        };
        let mut tightening = self
            .house
            .rules
            .iter()
            .filter(|rule| rule.verdict != Permission::May);
        if limit.spending.is_some() {
            Enforcement::BySum
        } else if let Some(rule) = tightening.find(|rule| {
            rule.why
                .as_ref()
                .is_some_and(|why| why.eq_ignore_ascii_case(&limit.text))
        }) {
            Enforcement::ByHouseRule {
                line: rule.place.line,
            }
        } else if limit.categories.len() > 1 {
            Enforcement::ByTags
        } else if limit.categories.iter().any(is_never) {
            Enforcement::ByPermission
        } else {
            Enforcement::OnlyShown
        }
    }

    /// Every finding in one of the files, in the order of its lines. `sources` are those that were parsed.
    pub fn findings_in(&self, part: Part, sources: &Sources) -> Vec<Finding> {
        match part {
            Part::Rules => {
                let mut findings = self.linted.findings.clone();
                findings.extend(self.placeholder_domain());
                findings.sort_by_key(|finding| finding.line);
                findings
            }
            Part::House => self.house.findings(&sources.house, self.policy()),
            Part::Tags => self.idle_tag_rules(&sources.tags),
            Part::Settings => Vec::new(),
        }
    }

    /// Only a scope that is still the starter's own counts, since owners use `example.org` in their own examples too.
    fn placeholder_domain(&self) -> Option<Finding> {
        let scope = &self.policy().rules.scope;
        let line = scope.iter().find(|line| line.kind == ScopeKind::Domains)?;
        let is_a_list = line.scope != Scope::Any && line.scope.to_string().contains("example.");
        if !is_a_list
            || Role::ALL
                .iter()
                .all(|role| role.example_domains() != line.scope)
        {
            return None;
        }
        let message = "these are the starter's examples, so every real domain is outside the scope: list your own";
        Some(Finding::new(Code::PlaceholderDomain, line.place, message))
    }

    fn idle_tag_rules(&self, text: &str) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (table, key) in self.tags.all().into_keys() {
            if let Some(advice) = TagRule::why_idle(table, key) {
                let message = format!(
                    "the tag rule `{}` can match nothing: {advice}",
                    excerpt(key)
                );
                findings.push(Finding::new(
                    Code::NeverMatches,
                    place_of(key, text),
                    message,
                ));
            }
        }
        findings.sort_by_key(|finding| finding.line);
        findings
    }
}

fn place_of(key: &str, text: &str) -> Place {
    let start = text
        .find(&format!("\"{key}\""))
        .or_else(|| text.find(key))
        .unwrap_or(0);
    Place {
        line: Span::new(0, start).of(text).matches('\n').count() + 1,
        span: Span::at(start).lines_in(text),
    }
}
