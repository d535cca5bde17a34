-- A progress file of format 1, which every later version must still read.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE lesson (
    key        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL,
    path       TEXT NOT NULL,              -- '' for the built-in course
    title      TEXT NOT NULL,
    step       INTEGER NOT NULL DEFAULT 0, -- where the learner last was, from 0
    visited_at INTEGER NOT NULL DEFAULT 0  -- milliseconds since 1970
);
INSERT INTO lesson VALUES(1,'tour','/home/ada/lesson.json','A tour',5,1700000000000);
CREATE TABLE exercise (
    lesson         INTEGER NOT NULL REFERENCES lesson,
    id             TEXT NOT NULL,
    passing_answer TEXT,
    last_try       TEXT,
    draft          TEXT,
    review_round   INTEGER NOT NULL DEFAULT 0,
    review_due     INTEGER NOT NULL DEFAULT 0, -- seconds since 1970; 0 if it needs no review
    PRIMARY KEY (lesson, id)
) WITHOUT ROWID;
INSERT INTO exercise VALUES(1,'big',NULL,'cube * 3',NULL,0,1700000000);
INSERT INTO exercise VALUES(1,'swap','x.T','x.T',NULL,0,0);
CREATE TABLE history (
    number INTEGER PRIMARY KEY,
    input  TEXT NOT NULL
);
INSERT INTO history VALUES(1,'x.T');
INSERT INTO history VALUES(2,'cube * 3');
CREATE INDEX lesson_by_id ON lesson (id);
COMMIT;
PRAGMA user_version = 1;
