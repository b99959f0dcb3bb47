"""Changes to the store, made behind Bailiff's back."""

import sqlite3
from contextlib import closing


def tamper(box, sql):
    with closing(sqlite3.connect(box.state / "bailiff.db")) as database:
        database.executescript(sql)
