-- Adds tables that older programs never read, so `oldest_schema` stays as it is.

-- The files that each task's calls were to make. Where `moved_from` is set, the file was moved there and is not new.
CREATE TABLE task_files (
    task TEXT NOT NULL,
    agent TEXT NOT NULL,
    path TEXT NOT NULL,
    moved_from TEXT,
    at INTEGER NOT NULL
);
CREATE INDEX task_files_by_task ON task_files (task, agent);

-- What only some entries have. `stakes` and `context` are JSON.
CREATE TABLE entry_details (
    entry INTEGER PRIMARY KEY,
    stakes TEXT,
    context TEXT,
    has_failed INTEGER NOT NULL DEFAULT 0
);

-- What the owner knows a task by. `title` is its first prompt, and `branch` is the latest that it called from.
-- Where `is_paused` is NULL, the row with an empty task and agent decides, which stands for all tasks.
CREATE TABLE task_details (
    task TEXT NOT NULL,
    agent TEXT NOT NULL,
    project TEXT,
    title TEXT,
    branch TEXT,
    ended_at INTEGER,
    is_paused INTEGER,
    PRIMARY KEY (task, agent)
) WITHOUT ROWID;

-- What agents are to hear with their next call. `number` counts from 1 in each task.
CREATE TABLE task_notes (
    task TEXT NOT NULL,
    agent TEXT NOT NULL,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    sender TEXT NOT NULL,
    text TEXT NOT NULL,
    is_heard INTEGER NOT NULL,
    PRIMARY KEY (task, agent, number)
) WITHOUT ROWID;

-- What users told their agents, masked and cut short.
CREATE TABLE prompts (
    task TEXT NOT NULL,
    agent TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (task, agent, at)
) WITHOUT ROWID;

-- The house rules of each snapshot that has any.
CREATE TABLE snapshot_house_rules (
    file TEXT NOT NULL,
    number INTEGER NOT NULL,
    house TEXT NOT NULL,
    PRIMARY KEY (file, number)
);

-- Calls from the hosts' transcripts, masked. They never passed the gate, so they are kept apart from the ledger and
-- count in no score and no spend. `facts` and `call_facts` are JSON.
CREATE TABLE imported_calls (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    agent TEXT NOT NULL,
    task TEXT NOT NULL,
    at INTEGER NOT NULL,
    label TEXT NOT NULL,
    facts TEXT NOT NULL,
    call_facts TEXT NOT NULL,
    was_refused INTEGER NOT NULL,
    PRIMARY KEY (project, id)
) WITHOUT ROWID;

-- With the task first, the ledger's one index finds a task's entries as well as the entry of a call.
DROP INDEX entries_by_call;
CREATE INDEX entries_by_task ON entries (task, call);

-- Decisions that are not the store's own: `seen` in a project's files, `proposed` to the owner, or `declined`.
CREATE TABLE decision_records (
    kind TEXT NOT NULL,
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    decision TEXT NOT NULL,
    proposer TEXT NOT NULL,
    PRIMARY KEY (kind, project, id)
) WITHOUT ROWID;

-- The flags that became the ask of a call, and so are not in the queue by themselves.
CREATE TABLE asked_checks (id TEXT PRIMARY KEY) WITHOUT ROWID;
