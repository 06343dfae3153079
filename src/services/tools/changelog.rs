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
    release: Option<(&'static str, NaiveDate)>,
    text: &'static str,
}

impl Section {
    fn all() -> impl Iterator<Item = Self> {
        CHANGELOG.split("\n## ").skip(1).map(|text| {
            let heading = text
                .lines()
                .next()
                .and_then(|heading| heading.split_once(" - "));
            Self {
                release: heading
                    .and_then(|(version, date)| Some((version, date.trim().parse().ok()?))),
                text,
            }
        })
    }

    fn is_after(&self, since: Option<NaiveDate>) -> bool {
        self.release.is_none_or(|(_, date)| Some(date) > since)
    }

    fn items(&self) -> Vec<String> {
        self.text
            .split("\n- ")
            .skip(1)
            .map(|item| join(item.split_whitespace(), " "))
            .collect()
    }
}

pub fn changelog(since: Option<NaiveDate>) -> String {
    let sections = Section::all().filter(|section| section.is_after(since));
    sections.fold("# Changelog\n".to_owned(), |text, section| {
        format!("{text}\n## {}", section.text)
    })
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
        let released =
            Section::all().filter(|section| section.is_after(self.since.map(|day| day.0)));
        let release = |section: Section| {
            section.release.map(|(version, date)| Release {
                version,
                date,
                changes: section.items(),
            })
        };
        let planned = || {
            Section::all()
                .filter(|section| section.release.is_none())
                .flat_map(|section| section.items())
                .collect()
        };
        Ok(News {
            version: env!("CARGO_PKG_VERSION"),
            format_version: FORMAT_VERSION,
            entries: released.filter_map(release).collect(),
            planned: self.planned.is_none_or(|wanted| wanted.0).then(planned),
        })
    }
}
