"""Writes the rows of some CSV files as one JSON list of objects."""

import csv
import json
import sys

output, *tables = sys.argv[1:]
rows = []
for table in tables:
    with open(table, newline="", encoding="utf-8-sig") as source:
        rows.extend(csv.DictReader(source))
with open(output, "w", encoding="utf-8") as target:
    json.dump(rows, target, indent=2)
    target.write("\n")
