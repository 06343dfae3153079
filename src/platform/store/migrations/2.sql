-- Gives every column a type, and adds indexes. SQLite cannot change a column, so each table is built again.
--
-- Release 0.1.0 inserts by position and may still be some project's hook, so the columns keep their number and order,
-- and `oldest_schema` stays 1. Rowids are copied too, because some tables are listed in that order.
--
-- Times are milliseconds since 1970, in UTC. Amounts are decimal text, and flags are 0 or 1.
-- Comments stay outside the statements, because SQLite stores each one's text and parses it at every open.

-- One row. `oldest_schema` is the oldest schema whose programs can use this database, `key` is the secret behind
-- every digest, and `pruned_to` is the last entry that pruning has looked at.
ALTER TABLE meta RENAME TO untyped;
CREATE TABLE meta (
    oldest_schema INTEGER NOT NULL,
    key BLOB,
    pruned_to INTEGER NOT NULL
);
INSERT INTO meta (rowid, oldest_schema, key, pruned_to)
SELECT rowid, oldest_schema, key, pruned_to FROM untyped;
DROP TABLE untyped;

-- The accepted versions of each rules file, numbered from 1.
ALTER TABLE snapshots RENAME TO untyped;
CREATE TABLE snapshots (
    file TEXT NOT NULL,
    number INTEGER NOT NULL,
    accepted_at INTEGER NOT NULL,
    rules TEXT NOT NULL,
    settings TEXT NOT NULL,
    tags TEXT NOT NULL,
    PRIMARY KEY (file, number)
) WITHOUT ROWID;
INSERT INTO snapshots (file, number, accepted_at, rules, settings, tags)
SELECT file, number, accepted_at, rules, settings, tags FROM untyped;
DROP TABLE untyped;

-- Rules files that the gate has met before the owner accepted them.
ALTER TABLE unaccepted RENAME TO untyped;
CREATE TABLE unaccepted (
    path TEXT NOT NULL,
    PRIMARY KEY (path)
) WITHOUT ROWID;
INSERT INTO unaccepted (path)
SELECT path FROM untyped;
DROP TABLE untyped;

-- Unsaved text, which only release 0.1.0 writes here. `base` is the digest of the files that it was typed over.
ALTER TABLE drafts RENAME TO untyped;
CREATE TABLE drafts (
    path TEXT NOT NULL,
    kept_at INTEGER NOT NULL,
    base TEXT NOT NULL,
    rules TEXT NOT NULL,
    settings TEXT NOT NULL,
    tags TEXT NOT NULL,
    PRIMARY KEY (path)
) WITHOUT ROWID;
INSERT INTO drafts (path, kept_at, base, rules, settings, tags)
SELECT path, kept_at, base, rules, settings, tags FROM untyped;
DROP TABLE untyped;

-- The ledger. `categories` is a bit set, `facts` and `steps` are JSON, and `call` is the keyed hash by which a host's
-- later report finds the entry.
ALTER TABLE entries RENAME TO untyped;
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    project TEXT NOT NULL,
    directory TEXT NOT NULL,
    agent TEXT NOT NULL,
    task TEXT,
    origin TEXT NOT NULL,
    label TEXT NOT NULL,
    outcome TEXT NOT NULL,
    decided_by TEXT,
    note TEXT,
    snapshot INTEGER,
    is_plan INTEGER NOT NULL,
    categories INTEGER NOT NULL,
    facts TEXT NOT NULL,
    steps TEXT NOT NULL,
    call TEXT,
    done_at INTEGER,
    subagent TEXT
);
INSERT INTO entries (id, at, project, directory, agent, task, origin, label, outcome, decided_by, note, snapshot,
    is_plan, categories, facts, steps, call, done_at, subagent)
SELECT id, at, project, directory, agent, task, origin, label, outcome, decided_by, note, snapshot, is_plan,
    categories, facts, steps, call, done_at, subagent FROM untyped;
DROP TABLE untyped;
-- Finds the entry that a host reports as done. It is the ledger's only index, since each costs every hook call a page.
CREATE INDEX entries_by_call ON entries (call, task) WHERE call IS NOT NULL;

-- Questions to the owner. `answer` is JSON, `used` is set once nothing more can come of the ask, and `waiter` is the
-- id of the process that waits for it.
ALTER TABLE asks RENAME TO untyped;
CREATE TABLE asks (
    entry INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,
    state TEXT NOT NULL,
    deadline INTEGER NOT NULL,
    answered_at INTEGER,
    answer TEXT,
    used INTEGER NOT NULL,
    waiter INTEGER
);
INSERT INTO asks (entry, digest, state, deadline, answered_at, answer, used, waiter)
SELECT entry, digest, state, deadline, answered_at, answer, used, waiter FROM untyped;
DROP TABLE untyped;
-- Release 0.1.0 names this index in its queries.
CREATE INDEX unused_asks ON asks (digest) WHERE NOT used;

-- One row for each step that was permitted to spend.
ALTER TABLE spends RENAME TO untyped;
CREATE TABLE spends (
    at INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    step INTEGER NOT NULL,
    project TEXT NOT NULL,
    task TEXT,
    amount TEXT NOT NULL,
    voided INTEGER NOT NULL
);
INSERT INTO spends (rowid, at, entry, step, project, task, amount, voided)
SELECT rowid, at, entry, step, project, task, amount, voided FROM untyped;
DROP TABLE untyped;
-- A limit counts the spends of a period, or those of a task.
CREATE INDEX spends_by_time ON spends (at);
CREATE INDEX spends_by_task ON spends (task);

-- Where each task began, and when it last called.
ALTER TABLE tasks RENAME TO untyped;
CREATE TABLE tasks (
    task TEXT NOT NULL,
    agent TEXT NOT NULL,
    directory TEXT NOT NULL,
    first_entry INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (task, agent)
) WITHOUT ROWID;
INSERT INTO tasks (task, agent, directory, first_entry, last_at)
SELECT task, agent, directory, first_entry, last_at FROM untyped;
DROP TABLE untyped;

-- The hashes of agents' tokens.
ALTER TABLE tokens RENAME TO untyped;
CREATE TABLE tokens (
    hash TEXT NOT NULL,
    name TEXT NOT NULL,
    directory TEXT NOT NULL,
    added_at INTEGER NOT NULL,
    PRIMARY KEY (hash)
) WITHOUT ROWID;
INSERT INTO tokens (hash, name, directory, added_at)
SELECT hash, name, directory, added_at FROM untyped;
DROP TABLE untyped;

-- Standing permissions. `terms` is JSON.
ALTER TABLE grants RENAME TO untyped;
CREATE TABLE grants (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    terms TEXT NOT NULL,
    ended INTEGER NOT NULL
);
INSERT INTO grants (id, project, terms, ended)
SELECT id, project, terms, ended FROM untyped;
DROP TABLE untyped;
-- Ended grants stay for ever, and the gate reads only the others.
CREATE INDEX live_grants ON grants (id) WHERE NOT ended;

-- Each row lets one approved command through a hook.
ALTER TABLE passes RENAME TO untyped;
CREATE TABLE passes (
    digest TEXT NOT NULL,
    at INTEGER NOT NULL
);
INSERT INTO passes (rowid, digest, at)
SELECT rowid, digest, at FROM untyped;
DROP TABLE untyped;

-- The settings files and project folders for which each host is connected.
ALTER TABLE connections RENAME TO untyped;
CREATE TABLE connections (
    config TEXT NOT NULL,
    host TEXT NOT NULL,
    PRIMARY KEY (config, host)
) WITHOUT ROWID;
INSERT INTO connections (config, host)
SELECT config, host FROM untyped;
DROP TABLE untyped;

-- The results of checks. Those that share a `batch` are replaced together.
ALTER TABLE results RENAME TO untyped;
CREATE TABLE results (
    project TEXT NOT NULL,
    batch TEXT,
    at INTEGER NOT NULL,
    witness TEXT NOT NULL,
    task TEXT,
    name TEXT NOT NULL,
    runs INTEGER NOT NULL,
    passed INTEGER NOT NULL
);
INSERT INTO results (rowid, project, batch, at, witness, task, name, runs, passed)
SELECT rowid, project, batch, at, witness, task, name, runs, passed FROM untyped;
DROP TABLE untyped;
-- A second column would change the order in which release 0.1.0 lists a project's results.
CREATE INDEX results_by_project ON results (project);

-- Which measure of the ledger stands for a named check.
ALTER TABLE bindings RENAME TO untyped;
CREATE TABLE bindings (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    measure TEXT,
    PRIMARY KEY (project, name)
) WITHOUT ROWID;
INSERT INTO bindings (project, name, measure)
SELECT project, name, measure FROM untyped;
DROP TABLE untyped;

-- Recorded decisions, listed in rowid order. `project` is empty for the organisation's, and `body` is JSON.
ALTER TABLE decisions RENAME TO untyped;
CREATE TABLE decisions (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    body TEXT NOT NULL
);
INSERT INTO decisions (rowid, project, id, body)
SELECT rowid, project, id, body FROM untyped;
DROP TABLE untyped;

-- Proposals that were checked against the decisions. `proposal` and `outcome` are JSON.
ALTER TABLE checks RENAME TO untyped;
CREATE TABLE checks (
    id TEXT NOT NULL PRIMARY KEY,
    at INTEGER NOT NULL,
    project TEXT NOT NULL,
    agent TEXT NOT NULL,
    digest TEXT NOT NULL,
    status TEXT NOT NULL,
    proposal TEXT NOT NULL,
    outcome TEXT NOT NULL,
    rating TEXT,
    is_ruled INTEGER NOT NULL,
    note TEXT
);
INSERT INTO checks (rowid, id, at, project, agent, digest, status, proposal, outcome, rating, is_ruled, note)
SELECT rowid, id, at, project, agent, digest, status, proposal, outcome, rating, is_ruled, note FROM untyped;
DROP TABLE untyped;
-- One finds an earlier check of the same proposal, and the other the flags that wait in the queue.
CREATE INDEX checks_by_digest ON checks (project, digest);
CREATE INDEX open_flags ON checks (at) WHERE NOT is_ruled AND status IN ('conflicting', 'unknown');

-- A cache of what the models computed. `numbers` is a JSON array.
ALTER TABLE memos RENAME TO untyped;
CREATE TABLE memos (
    key TEXT NOT NULL,
    numbers TEXT NOT NULL,
    PRIMARY KEY (key)
) WITHOUT ROWID;
INSERT INTO memos (key, numbers)
SELECT key, numbers FROM untyped;
DROP TABLE untyped;
