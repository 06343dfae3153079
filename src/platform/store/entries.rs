//! The ledger: one entry for each call that the gate judged. An id must never be used twice.

use std::path::{Path, PathBuf};

use rusqlite::{Row, named_params, params};

use super::column::{Columns, Json, Millis, path_text};
use super::{Result, Store};
use crate::base::Keyword;
use crate::records::{Caller, Entry, EntryId, EntryStep, Outcome, TaskSummary, Time};
use crate::rules::policy::{Categories, Category};

/// Which entries to list. What is left out matches all.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Filter {
    pub project: Option<PathBuf>,
    pub agent: Option<String>,
    pub task: Option<String>,
    pub category: Option<Category>,
    pub outcome: Option<Outcome>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// Text in the label or the note, in any case.
    pub search: Option<String>,
    /// Only entries older than this one, for paging.
    pub before: Option<EntryId>,
    /// Only newer ones. Those next to it come first.
    pub after: Option<EntryId>,
    pub snapshot: Option<u32>,
}

/// The columns that [`read_entry`] needs.
pub(super) const ENTRY_COLUMNS: &str =
    "id, at, project, directory, agent, task, origin, label, decided_by, note,
    snapshot, is_plan, steps, done_at, subagent,
    (SELECT stakes FROM entry_details AS d WHERE d.entry = entries.id) AS stakes,
    (SELECT context FROM entry_details AS d WHERE d.entry = entries.id) AS context,
    (SELECT has_failed FROM entry_details AS d WHERE d.entry = entries.id) AS has_failed,
    (SELECT coalesce(title, branch) FROM task_details AS d
        WHERE d.task = entries.task AND d.agent = entries.agent) AS task_title";

pub(super) fn read_entry(row: &Row<'_>) -> rusqlite::Result<Entry> {
    let mut entry = Entry {
        id: EntryId(row.get("id")?),
        at: row.time("at")?,
        project: row.path("project")?,
        directory: row.path("directory")?,
        agent: row.get("agent")?,
        task: row.get("task")?,
        origin: row.text("origin")?,
        label: row.get("label")?,
        note: row.get("note")?,
        snapshot: row.get("snapshot")?,
        is_plan: row.get("is_plan")?,
        steps: row.json("steps")?,
        done_at: row.optional_time("done_at")?,
        subagent: row.get("subagent")?,
        task_title: row.get("task_title")?,
        has_failed: row.get::<_, Option<bool>>("has_failed")? == Some(true),
        ..Entry::blank()
    };
    if let Some(Json(context)) = row.get("context")? {
        entry.context = context;
    }
    match row.get("stakes")? {
        Some(Json(stakes)) => entry.stakes = stakes,
        // Most calls have nothing at stake, and so no row. One that deletes or sends was simply never inspected.
        None => entry.stakes.is_complete = entry.steps.iter().all(is_harmless),
    }
    entry.derive_outcome(row.optional_text("decided_by")?);
    Ok(entry)
}

fn is_harmless(step: &EntryStep) -> bool {
    let step = &step.step;
    step.routine || (step.categories == Category::RunCode.into() && !step.unsure)
}

impl Store {
    /// Adds an entry to the ledger. `call` names the host's call, so that a later report can find the entry.
    pub fn add_entry(&self, entry: &Entry, call: Option<&str>) -> Result<EntryId> {
        let facts: Vec<_> = entry.steps.iter().map(|step| &step.step).collect();
        let mut categories = Categories::default();
        for step in &facts {
            categories = categories.union(step.categories);
        }
        let id = self.insert(
            "INSERT INTO entries (at, project, directory, agent, task, origin, label, outcome, decided_by, note,
                snapshot, is_plan, categories, facts, steps, call, subagent)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                Millis(entry.at),
                path_text(&entry.project),
                path_text(&entry.directory),
                entry.agent,
                entry.task,
                entry.origin.name(),
                entry.label,
                entry.outcome.name(),
                entry.decided_by.map(Keyword::name),
                entry.note,
                entry.snapshot,
                entry.is_plan,
                categories.bits(),
                Json(facts),
                Json(&entry.steps),
                call,
                entry.subagent,
            ],
        )?;
        self.keep_details(EntryId(id), entry)?;
        Ok(EntryId(id))
    }

    /// Writes an entry's stakes and context, if it has any.
    pub fn keep_details(&self, id: EntryId, entry: &Entry) -> Result<()> {
        if entry.stakes.lines.is_empty() && entry.context == Default::default() {
            return Ok(());
        }
        self.execute(
            "INSERT INTO entry_details (entry, stakes, context) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET stakes = excluded.stakes, context = excluded.context",
            (id.0, Json(&entry.stakes), Json(&entry.context)),
        )
    }

    pub fn mark_failed(&self, id: EntryId) -> Result<()> {
        self.execute(
            "INSERT INTO entry_details (entry, has_failed) VALUES (?, 1) ON CONFLICT DO UPDATE SET has_failed = 1",
            [id.0],
        )
    }

    /// A task's latest entries, newest first.
    pub fn latest_of_task(&self, task: &str, limit: u32) -> Result<Vec<Entry>> {
        let sql = format!(
            "SELECT {ENTRY_COLUMNS} FROM entries
            WHERE id IN (SELECT id FROM entries INDEXED BY entries_by_task WHERE task = ? ORDER BY id DESC LIMIT ?)
            ORDER BY id DESC"
        );
        self.query_all(&sql, (task, limit), read_entry)
    }

    /// Whether the task has made a call after that entry, and later than that moment.
    pub fn has_called_since(&self, entry: &Entry, moment: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM entries INDEXED BY entries_by_task
            WHERE task = ? AND id > ? AND agent = ? AND at > ?";
        self.exists(sql, (&entry.task, entry.id.0, &entry.agent, Millis(moment)))
    }

    /// Writes what settling an entry changes: its outcome, who decided, the note and the steps.
    pub fn update_entry(&self, entry: &Entry) -> Result<()> {
        let row = (
            entry.outcome.name(),
            entry.decided_by.map(Keyword::name),
            &entry.note,
            Json(&entry.steps),
            entry.id.0,
        );
        self.execute(
            "UPDATE entries SET outcome = ?, decided_by = ?, note = ?, steps = ? WHERE id = ?",
            row,
        )
    }

    /// Finds the caller's entry for a call that its host reports on, however many entries have come since.
    ///
    /// With `include_done` it is simply the latest one. Without, it is the latest that is not done yet, and one that
    /// was let through comes before one that was refused, so that a refused retry does not count as a breach.
    pub fn latest_call(
        &self,
        caller: &Caller,
        call: &str,
        include_done: bool,
    ) -> Result<Option<Entry>> {
        let choice = if include_done {
            "ORDER BY id DESC"
        } else {
            "AND done_at IS NULL ORDER BY outcome NOT IN ('permitted', 'handed_off'), id DESC"
        };
        let sql = format!(
            "SELECT {ENTRY_COLUMNS} FROM entries WHERE call = ? AND task IS ? AND agent = ? {choice} LIMIT 1"
        );
        self.query_one(&sql, (call, &caller.task, &caller.agent), read_entry)
    }

    pub fn mark_done(&self, id: EntryId, now: Time) -> Result<()> {
        self.execute(
            "UPDATE entries SET done_at = ? WHERE id = ?",
            (Millis(now), id.0),
        )
    }

    /// The id of the newest entry, which is 0 for an empty ledger.
    pub fn last_entry_id(&self) -> Result<EntryId> {
        let sql = "SELECT id FROM entries ORDER BY id DESC LIMIT 1";
        let id = self.query_one(sql, [], |row| row.get("id"))?;
        Ok(EntryId(id.unwrap_or(0)))
    }

    pub fn entry(&self, id: EntryId) -> Result<Option<Entry>> {
        let sql = format!("SELECT {ENTRY_COLUMNS} FROM entries WHERE id = ?");
        self.query_one(&sql, [id.0], read_entry)
    }

    /// Lists the entries that match, newest first. With `filter.after` the oldest come first.
    pub fn entries(&self, filter: &Filter, limit: u32) -> Result<Vec<Entry>> {
        let order = if filter.after.is_some() {
            "ASC"
        } else {
            "DESC"
        };
        let sql = format!(
            "SELECT {ENTRY_COLUMNS} FROM entries
            WHERE id < :before AND (:snapshot IS NULL OR snapshot = :snapshot)
            AND id >= max(:after + 1, coalesce((SELECT min(first_entry) FROM tasks WHERE task = :task), 0))
            AND (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
            AND (:task IS NULL OR task = :task) AND (:outcome IS NULL OR outcome = :outcome)
            AND (:category IS NULL OR categories & :category)
            AND (:since IS NULL OR at >= :since) AND (:until IS NULL OR at < :until)
            AND (:search IS NULL OR instr(lower(label), lower(:search)) OR instr(lower(note), lower(:search)))
            ORDER BY id {order} LIMIT :limit"
        );
        let params = named_params! {
            ":before": filter.before.map_or(i64::MAX, |id| id.0),
            ":project": filter.project.as_deref().map(path_text),
            ":agent": filter.agent,
            ":task": filter.task,
            ":outcome": filter.outcome.map(Keyword::name),
            ":category": filter.category.map(|category| Categories::from(category).bits()),
            ":since": filter.since.map(Millis),
            ":until": filter.until.map(Millis),
            ":search": filter.search,
            ":limit": limit,
            ":after": filter.after.unwrap_or_default().0,
            ":snapshot": filter.snapshot,
        };
        self.query_all(&sql, params, read_entry)
    }

    /// Sums up each task in the project's latest 100,000 entries, newest first. A breach is a call that the host
    /// reported as done although the gate had not let it through.
    pub fn task_summaries(&self, project: &Path) -> Result<Vec<TaskSummary>> {
        let sql = "SELECT task, agent,
                coalesce((SELECT coalesce(title, branch) FROM task_details AS d WHERE d.task = latest.task), task) AS name,
                max(at) AS last_at, count(*) AS entries, max(origin = 'hook') AS is_hooked,
                max(is_breach AND decided_by IS NOT 'rule') AS ran_without_yes,
                max(is_breach AND decided_by IS 'rule') AS ran_blocked,
                max(is_breach AND categories & ?) AS spent_though_refused
            FROM (SELECT task, agent, at, origin, decided_by, categories,
                    done_at IS NOT NULL AND outcome NOT IN ('permitted', 'handed_off') AS is_breach
                FROM entries WHERE project = ? ORDER BY id DESC LIMIT 100000) AS latest
            WHERE task IS NOT NULL GROUP BY task ORDER BY last_at DESC";
        self.query_all(
            sql,
            (Categories::from(Category::Spend).bits(), path_text(project)),
            |row| {
                Ok(TaskSummary {
                    task: row.get("task")?,
                    name: row.get("name")?,
                    agent: row.get("agent")?,
                    last_at: row.time("last_at")?,
                    entries: row.get("entries")?,
                    is_hooked: row.get("is_hooked")?,
                    ran_without_yes: row.get("ran_without_yes")?,
                    ran_blocked: row.get("ran_blocked")?,
                    spent_though_refused: row.get("spent_though_refused")?,
                })
            },
        )
    }

    /// Removes the routine ones among the next 2,000 entries that are older than `before`, and returns how many that
    /// was. It returns `None` once no old entries are left to look at.
    pub fn prune(&self, before: Time) -> Result<Option<usize>> {
        self.prune_task_files(before)?;
        self.prune_prompts(before)?;
        self.prune_notes(before)?;
        let Some(last) = self.end_of_next_batch(before)? else {
            return Ok(None);
        };
        let sql = "DELETE FROM entries
            WHERE id > (SELECT pruned_to FROM meta) AND id <= ? AND at < ?
                AND outcome = 'permitted' AND decided_by = 'rule'
                AND id NOT IN (SELECT entry FROM spends) AND NOT EXISTS (SELECT 1 FROM asks WHERE entry = id)";
        let removed = self.execute_counted(sql, (last.0, Millis(before)))?;
        self.execute(
            "DELETE FROM entry_details WHERE entry > (SELECT pruned_to FROM meta) AND entry <= ?
                AND NOT EXISTS (SELECT 1 FROM entries WHERE id = entry)",
            [last.0],
        )?;
        self.execute("UPDATE meta SET pruned_to = ?", [last.0])?;
        Ok(Some(removed))
    }

    /// The last entry that the next pruning looks at. It is never the newest, whose id SQLite would use again.
    fn end_of_next_batch(&self, before: Time) -> Result<Option<EntryId>> {
        let sql = "SELECT id
            FROM (SELECT id, at FROM entries, meta
                WHERE id > pruned_to AND id < (SELECT max(id) FROM entries) ORDER BY id LIMIT 2000)
            WHERE at < ? ORDER BY id DESC LIMIT 1";
        self.query_one(sql, [Millis(before)], |row| row.get("id").map(EntryId))
    }
}
