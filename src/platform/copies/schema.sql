-- The key with which calls are hashed.
CREATE TABLE salt (
    bytes BLOB NOT NULL
) STRICT;

CREATE TABLE copies (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Milliseconds since 1970.
    kept_at      INTEGER NOT NULL,
    label        TEXT NOT NULL,
    project      BLOB NOT NULL,
    agent        TEXT NOT NULL,
    task         TEXT,
    call_hash    TEXT,
    entry        INTEGER UNIQUE,
    is_confirmed INTEGER NOT NULL DEFAULT 0,
    is_done      INTEGER NOT NULL DEFAULT 0,
    is_undone    INTEGER NOT NULL DEFAULT 0,
    is_from_undo INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX copies_by_call ON copies (call_hash);

CREATE TABLE paths (
    copy               INTEGER NOT NULL REFERENCES copies ON DELETE CASCADE,
    path               BLOB NOT NULL,
    kind               TEXT NOT NULL CHECK (kind IN ('absent', 'file', 'symlink', 'folder')),
    mode               INTEGER,
    content            INTEGER REFERENCES contents,
    target             BLOB,
    expected           TEXT,
    is_expected_in_git INTEGER NOT NULL DEFAULT 0,
    seen               TEXT,
    PRIMARY KEY (copy, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX paths_by_content ON paths (content);

CREATE TABLE refs (
    id      INTEGER PRIMARY KEY,
    copy    INTEGER NOT NULL REFERENCES copies ON DELETE CASCADE,
    tree    BLOB NOT NULL,
    name    TEXT NOT NULL,
    object  TEXT NOT NULL,
    subject TEXT NOT NULL,
    seen    TEXT
) STRICT;
CREATE INDEX refs_by_copy ON refs (copy);

CREATE TABLE contents (
    id   INTEGER PRIMARY KEY,
    hash TEXT NOT NULL,
    size INTEGER NOT NULL
) STRICT;
CREATE INDEX contents_by_hash ON contents (hash);

CREATE TABLE chunks (
    id      INTEGER PRIMARY KEY,
    content INTEGER NOT NULL REFERENCES contents ON DELETE CASCADE,
    bytes   BLOB NOT NULL
) STRICT;
CREATE INDEX chunks_by_content ON chunks (content);

PRAGMA user_version = 1;
