"""The database of evaluations. Its format also covers the descriptions and the stored files."""

from ..home import Database

_FORMAT_1 = (
    # A row's files never change. Those that one browser tab made in turn share their family.
    "CREATE TABLE evaluations (id TEXT PRIMARY KEY, family TEXT NOT NULL, page TEXT NOT NULL,"
    " files TEXT NOT NULL, used REAL NOT NULL)",
    "CREATE INDEX evaluations_by_family ON evaluations (family)",
    "CREATE TABLE holds (evaluation TEXT NOT NULL REFERENCES evaluations ON DELETE CASCADE,"
    " digest TEXT NOT NULL, PRIMARY KEY (evaluation, digest))",
    "CREATE TABLE saved (id TEXT PRIMARY KEY, evaluation TEXT NOT NULL REFERENCES evaluations,"
    " name TEXT NOT NULL, notes TEXT NOT NULL, headline TEXT NOT NULL, systems TEXT NOT NULL,"
    " choices TEXT NOT NULL, created TEXT DEFAULT CURRENT_TIMESTAMP)",
)

_FORMAT_2 = (
    "ALTER TABLE evaluations ADD COLUMN owner TEXT",  # the browser that made it
    "ALTER TABLE saved ADD COLUMN owner TEXT",
    "ALTER TABLE saved ADD COLUMN listed INTEGER NOT NULL DEFAULT 1",  # or else for its owner alone
    # The files that this database wrote. It removes no others, as a backup may count on them.
    "CREATE TABLE written (digest TEXT PRIMARY KEY)",
    "INSERT INTO written SELECT DISTINCT digest FROM holds",
)

DATABASE = Database("evaluations", (_FORMAT_1, _FORMAT_2))
