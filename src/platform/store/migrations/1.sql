-- Times are milliseconds since 1970, in UTC. Amounts are decimal text.
-- Every open parses this schema, and every index costs the hook a page: both are kept small.

CREATE TABLE meta (oldest_schema, key, pruned_to);
INSERT INTO meta (oldest_schema, pruned_to) VALUES (1, 0);

CREATE TABLE snapshots (file, number, accepted_at, rules, settings, tags, PRIMARY KEY (file, number)) WITHOUT ROWID;
CREATE TABLE unaccepted (path PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE drafts (path PRIMARY KEY, kept_at, base, rules, settings, tags) WITHOUT ROWID;

CREATE TABLE entries (id INTEGER PRIMARY KEY, at, project, directory, agent, task, origin, label, outcome, decided_by, note, snapshot, is_plan, categories, facts, steps, call, done_at, subagent);
CREATE TABLE asks (entry INTEGER PRIMARY KEY, digest, state, deadline, answered_at, answer, used, waiter);
CREATE INDEX unused_asks ON asks (digest) WHERE NOT used;
CREATE TABLE spends (at, entry, step, project, task, amount, voided);
CREATE TABLE tasks (task, agent, directory, first_entry, last_at, PRIMARY KEY (task, agent)) WITHOUT ROWID;
CREATE TABLE tokens (hash PRIMARY KEY, name, directory, added_at) WITHOUT ROWID;
CREATE TABLE grants (id INTEGER PRIMARY KEY, project, terms, ended);
CREATE TABLE passes (digest, at);
CREATE TABLE connections (config, host, PRIMARY KEY (config, host)) WITHOUT ROWID;
CREATE TABLE results (project, batch, at, witness, task, name, runs, passed);
CREATE TABLE bindings (project, name, measure, PRIMARY KEY (project, name)) WITHOUT ROWID;
CREATE TABLE decisions (project, id, body);
CREATE TABLE checks (id PRIMARY KEY, at, project, agent, digest, status, proposal, outcome, rating, is_ruled, note);
CREATE TABLE memos (key PRIMARY KEY, numbers) WITHOUT ROWID
