//! What is new, read from the changelog that is built in.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::Day;
use super::{Call, FORMAT_VERSION, Run, ToolError};
use crate::base::join;
use crate::rules::policy::wire::Flag;

const CHANGELOG: &str = include_str!("../../../CHANGELOG.md");

/// A heading of the changelog, `## 0.1.0 - 2026-12-25` or `## Planned`, with the text below it.
struct Section {
    /// `None` for what is only planned.
    release: Option<ReleaseHeading>,
    text: &'static str,
}

#[derive(Clone, Copy)]
struct ReleaseHeading {
    version: &'static str,
    date: NaiveDate,
}

impl ReleaseHeading {
    fn read(section: &'static str) -> Option<Self> {
        let heading = section.lines().next()?;
        let (version, date) = heading.split_once(" - ")?;
        let date = date.trim().parse().ok()?;
        Some(Self { version, date })
    }
}

impl Section {
    fn all() -> impl Iterator<Item = Self> {
        let sections = CHANGELOG.split("\n## ").skip(1);
        // What is built and not yet released is no release, and would otherwise be listed as planned.
        let listed = sections.filter(|text| !text.starts_with("Unreleased"));
        listed.map(|text| Self {
            release: ReleaseHeading::read(text),
            text,
        })
    }

    /// What is planned comes after any day.
    fn is_after(&self, since: Option<NaiveDate>) -> bool {
        match (self.release, since) {
            (Some(release), Some(since)) => release.date > since,
            _ => true,
        }
    }

    /// Each bullet, on one line.
    fn items(&self) -> Vec<String> {
        self.text
            .split("\n- ")
            .skip(1)
            .map(|item| join(item.split_whitespace(), " "))
            .collect()
    }
}

/// The changelog as Markdown, with only the releases after `since` and what is planned.
pub fn changelog(since: Option<NaiveDate>) -> String {
    let mut text = "# Changelog\n".to_owned();
    for section in Section::all() {
        if section.is_after(since) {
            text.push_str("\n## ");
            text.push_str(section.text);
        }
    }
    text
}

/// List what changed in this program, by release, and what is planned. It fetches nothing.
#[derive(Deserialize, JsonSchema)]
pub struct WhatsNew {
    /// Only releases after this day.
    since: Option<Day>,
    /// Whether to list what is planned. Default true.
    planned: Option<Flag>,
}

#[derive(Serialize, JsonSchema)]
pub struct News {
    version: &'static str,
    /// The version of the ALIGNMENT.md format.
    format_version: &'static str,
    entries: Vec<Release>,
    #[serde(skip_serializing_if = "Option::is_none")]
    planned: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
struct Release {
    version: &'static str,
    date: NaiveDate,
    changes: Vec<String>,
}

impl Run for WhatsNew {
    const NAME: &'static str = "whats_new";
    const TITLE: &'static str = "See what is new";
    type Output = News;

    fn run(self, _: &Call<'_>) -> Result<News, ToolError> {
        let since = self.since.map(|Day(date)| date);
        let mut entries = Vec::new();
        let mut planned = Vec::new();
        for section in Section::all().filter(|section| section.is_after(since)) {
            match section.release {
                Some(ReleaseHeading { version, date }) => entries.push(Release {
                    version,
                    date,
                    changes: section.items(),
                }),
                None => planned.extend(section.items()),
            }
        }
        let wants_planned = self.planned.is_none_or(|Flag(wanted)| wanted);
        Ok(News {
            version: env!("CARGO_PKG_VERSION"),
            format_version: FORMAT_VERSION,
            entries,
            planned: wants_planned.then_some(planned),
        })
    }
}
