-- A small example database: sqlite3 app.db < app.sql
CREATE TABLE users (
  id         INTEGER PRIMARY KEY,
  name       TEXT NOT NULL,
  email      TEXT NOT NULL UNIQUE,
  plan       TEXT NOT NULL DEFAULT 'free' CHECK (plan IN ('free', 'pro')),
  created_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE logs (
  id         INTEGER PRIMARY KEY,
  user_id    INTEGER REFERENCES users (id) ON DELETE CASCADE,
  level      TEXT NOT NULL CHECK (level IN ('info', 'warning', 'error')),
  message    TEXT NOT NULL,
  created_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX logs_by_time ON logs (created_at);

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);

WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 25)
INSERT INTO users (name, email, plan, created_at)
SELECT 'User ' || i, 'user' || i || '@example.com', iif(i % 5 = 0, 'pro', 'free'), datetime('now', (i - 90) || ' days') FROM n;

-- Ten lines a day for the last thirty days.
WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 299)
INSERT INTO logs (user_id, level, message, created_at)
SELECT 1 + i % 25, CASE i % 10 WHEN 0 THEN 'error' WHEN 1 THEN 'warning' ELSE 'info' END, 'Event ' || i,
       datetime('now', '-' || (i / 10) || ' days', '-1 hour') FROM n;

INSERT INTO settings VALUES ('theme', 'dark'), ('signups', 'open');
