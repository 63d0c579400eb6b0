"""Measures what each format costs to read, against plain JSON Lines.

    python benchmarks/readers.py POSTS.jsonl.gz [ROUNDS]

Writes the same posts in every format and reads each to the end, first pass included. Prints the least CPU
time of a few rounds, as a ratio for the same bytes (unpacked, where the format is packed) and the same posts.
"""

import csv
import gzip
import json
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import polars
import xlsxwriter

from rosewire.readers import open_posts

Posts = list[dict[str, Any]]


def json_lines(records: Iterable[Any]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def spelled(post: dict[str, Any], pattern: str) -> str:
    return datetime.fromisoformat(post["time"]).strftime(pattern)


def tweet(post: dict[str, Any]) -> dict[str, Any]:
    """Makes a tweet. It is far leaner than real ones, which makes the ratio for the same bytes worse."""
    return {
        "created_at": spelled(post, "%a %b %d %H:%M:%S +0000 %Y"),
        "id_str": post["id"],
        "text": post["text"][:100],
        "extended_tweet": {"full_text": post["text"], "entities": {"hashtags": [], "urls": []}},
        "user": {"id_str": "1", "screen_name": "someone", "followers_count": 10},
    }


def status(post: dict[str, Any]) -> dict[str, Any]:
    address = f"https://example.org/@someone/{post['id']}"
    account = {"id": "1", "acct": "someone", "display_name": "Someone", "followers_count": 10}
    return {"id": post["id"], "created_at": post["time"], "content": f"<p>{post['text']}</p>"} | {
        "account": account,
        "reblog": None,
        "spoiler_text": "",
        "uri": address,
        "url": address,
    }


def jetstream_event(post: dict[str, Any]) -> dict[str, Any]:
    record = {"$type": "app.bsky.feed.post", "createdAt": post["time"], "langs": ["en"], "text": post["text"]}
    commit = {"operation": "create", "collection": record["$type"], "rkey": post["id"], "record": record}
    time_us = int(datetime.fromisoformat(post["time"]).timestamp() * 1e6)
    return {
        "did": "did:plc:" + "a" * 24,
        "time_us": time_us,
        "kind": "commit",
        "commit": commit | {"cid": "b" * 59},
    }


def replies(posts: Posts) -> Iterable[dict[str, Any]]:
    """Gives each post a url and a link, and makes it answer the one before."""
    for parent, post in zip([{"id": ""}, *posts], posts, strict=False):
        url, link = f"https://example.org/p/{post['id']}", f"https://news.example/{parent['id']}"
        yield post | {"url": url, "reply_to": parent["id"], "links": [link]}


def write_table(
    path: Path, posts: Posts, encoding: str = "utf-8", pattern: str = "%Y-%m-%dT%H:%M:%SZ"
) -> None:
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",")
        writer.writerow(["id", "time", "text"])
        writer.writerows([post["id"], spelled(post, pattern), post["text"]] for post in posts)


def frame(posts: Posts) -> polars.DataFrame:
    return polars.DataFrame(posts).with_columns(polars.col("time").str.to_datetime(time_zone="UTC"))


def write_workbook(path: Path, posts: Posts) -> None:
    with xlsxwriter.Workbook(path, {"strings_to_urls": False, "strings_to_formulas": False}) as workbook:
        frame(posts).with_columns(polars.col("time").dt.replace_time_zone(None)).write_excel(workbook)


WRITERS: dict[str, Callable[[Path, Posts], object]] = {
    "plain.jsonl": lambda path, posts: path.write_text(json_lines(posts), "utf-8"),
    "plain.jsonl.gz": lambda path, posts: path.write_bytes(gzip.compress(json_lines(posts).encode(), 6)),
    "newest-first.jsonl": lambda path, posts: path.write_text(json_lines(posts[::-1]), "utf-8"),
    "replies.jsonl": lambda path, posts: path.write_text(json_lines(replies(posts)), "utf-8"),
    "array.json": lambda path, posts: path.write_text(json.dumps(posts, ensure_ascii=False), "utf-8"),
    "twitter.jsonl": lambda path, posts: path.write_text(json_lines(map(tweet, posts)), "utf-8"),
    "mastodon.json": lambda path, posts: path.write_text(json.dumps([*map(status, posts)], indent=2)),
    "jetstream.jsonl": lambda path, posts: path.write_text(json_lines(map(jetstream_event, posts)), "utf-8"),
    "utf-8.csv": write_table,
    "gbk.csv": lambda path, posts: write_table(path, posts, "gb18030"),
    "utf-16.tsv": lambda path, posts: write_table(path, posts, "utf-16"),
    "spreadsheet-times.csv": lambda path, posts: write_table(path, posts, pattern="%m/%d/%Y %I:%M:%S %p"),
    "lines.txt": lambda path, posts: path.write_text(
        "".join(" ".join(post["text"].split()) + "\n" for post in posts), "utf-8"
    ),
    "table.parquet": lambda path, posts: frame(posts).write_parquet(path, compression="uncompressed"),
    "workbook.xlsx": write_workbook,
}


def unpacked_size(path: Path) -> int:
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as workbook:
            return sum(member.file_size for member in workbook.infolist())
    return len(gzip.decompress(path.read_bytes())) if path.suffix == ".gz" else path.stat().st_size


def seconds_to_read(path: Path, expected: int) -> float:
    start = time.process_time()
    with open_posts(path) as source:
        count = sum(map(len, source.feeds()))
    assert count >= expected * 0.999, f"{path.name} gave {count} of {expected} posts"
    return time.process_time() - start


def main(data: Path, rounds: int = 5) -> None:
    with gzip.open(data) as lines:
        posts = [{key: post[key] for key in ("id", "time", "text")} for post in map(json.loads, lines)]
    count = len(posts)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in WRITERS]
        for path in paths:
            WRITERS[path.name](path, posts)
        del posts
        timings = [[seconds_to_read(path, count) for path in paths] for _ in range(rounds)]
        sizes = [unpacked_size(path) for path in paths]
    seconds = [min(times) for times in zip(*timings, strict=True)]
    print(f"{count:,} posts\n{'':24}{'µs a post':>10}{'same bytes':>12}{'same posts':>12}")
    for path, taken, size in zip(paths, seconds, sizes, strict=True):
        ratio = taken / seconds[0]
        print(f"{path.name:24}{taken / count * 1e6:10.2f}{ratio * sizes[0] / size:12.2f}{ratio:12.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
