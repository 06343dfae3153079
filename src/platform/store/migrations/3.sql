-- Adds a table that older programs never read, so `oldest_schema` stays as it is.

-- The files that each task's calls were to make. Where `moved_from` is set, the file was moved there and is not new.
CREATE TABLE task_files (
    task TEXT NOT NULL,
    agent TEXT NOT NULL,
    path TEXT NOT NULL,
    moved_from TEXT,
    at INTEGER NOT NULL
);
CREATE INDEX task_files_by_task ON task_files (task, agent);
