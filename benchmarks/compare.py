"""The default, the paper profile and the peers side by side, with the sweeps and the ablation.

    pip install -r benchmarks/requirements.txt
    python benchmarks/compare.py DATA [--cache DIR] [--tables PATTERN] [--only PATTERN] [--redo PATTERN]

Prints Markdown tables. Times are CPU seconds on one thread, from texts in memory to results, start-up aside.
"""

# ruff: noqa: E402  (threads are limited before numpy loads)
from rosewire.process import use_one_thread

use_one_thread()

import argparse
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote_plus

from comparison.data import load
from comparison.plan import TABLES, Row, Table
from comparison.tables import cell, print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of labelled sets")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep each result, and find it again")
    parser.add_argument("--only", default="", help="run only the methods whose names match")
    parser.add_argument("--tables", default="", help="print only the tables whose titles match")
    parser.add_argument("--redo", default="(?!)", help="run those that match even if they are in the cache")
    options = parser.parse_args()

    @cache
    def measure(row: Row, name: str):
        kept = options.cache and options.cache / f"{quote_plus(row.name)}.{quote_plus(name)}.json"
        if kept and kept.exists() and not re.search(options.redo, row.name):
            return json.loads(kept.read_text())
        scores = row.method(load(options.data, name))
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(json.dumps(scores))
        return scores

    def lines(table: Table, rows: list[Row]) -> Iterator[list[str]]:
        for row in rows:
            cells = [
                cell(measure(row, name) if name in (row.sets or [name]) else None, figures)
                for _, name, figures in table.columns
            ]
            yield [row.name, *cells]

    for table in (table for table in TABLES if re.search(options.tables, table.title)):
        if rows := [row for row in table.rows if re.search(options.only, row.name)]:
            print_table(table.title, ["", *(heading for heading, *_ in table.columns)], lines(table, rows))


if __name__ == "__main__":
    main()
