"""Measures what each format costs to read, against plain JSON Lines.

    python benchmarks/readers.py POSTS.jsonl.gz [ROUNDS [FORMAT...]]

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
from html import escape
from itertools import cycle
from pathlib import Path
from typing import Any

import polars
import xlsxwriter

from rosewire.process import tune_memory
from rosewire.readers import open_posts
from rosewire_shared.records.ids import X_CLOCK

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


def jetstream_frame(post: dict[str, Any]) -> dict[str, Any]:
    event = jetstream_event(post)
    fields = {"$type": "network.bsky.jetstream.subscribeEvents#commit", "seq": 1, "did": event["did"]}
    return {"$type": "message", "payload": fields | {"time": post["time"]} | event["commit"]}


def websocket_message(post: dict[str, Any]) -> dict[str, Any]:
    return {"stream": ["public"], "event": "update", "payload": json.dumps(status(post), ensure_ascii=False)}


def server_sent_event(post: dict[str, Any]) -> str:
    return f"event: update\ndata: {json.dumps(status(post), ensure_ascii=False)}\n\n"


def unix_time(post: dict[str, Any]) -> int:
    return int(datetime.fromisoformat(post["time"]).timestamp())


def submission(post: dict[str, Any]) -> dict[str, Any]:
    """Makes a Reddit submission, with a tenth of the fields of a real one."""
    title, body = post["text"][:60], post["text"][60:] or "[removed]"
    return {"id": post["id"], "author": "someone", "created_utc": unix_time(post), "subreddit": "news"} | {
        "title": title,
        "selftext": body,
        "permalink": f"/r/news/comments/{post['id']}/",
        "url": f"https://news.example/{post['id']}",
        "score": 1,
        "num_comments": 0,
    }


def telegram_chat(posts: Posts) -> str:
    def message(number: int, post: dict[str, Any]) -> dict[str, Any]:
        parts = [{"type": "bold", "text": post["text"][:9]}, {"type": "plain", "text": post["text"][9:]}]
        fields = {
            "id": number,
            "type": "message",
            "date": post["time"][:19],
            "date_unixtime": str(unix_time(post)),
        }
        text = [parts[0], parts[1]["text"]]
        return fields | {"from": "News", "from_id": "channel1", "text": text, "text_entities": parts}

    messages = [message(number, post) for number, post in enumerate(posts, 1)]
    chat = {"name": "News", "type": "public_channel", "id": 1, "messages": messages}
    return json.dumps(chat, ensure_ascii=False, indent=1)


def zeeschuimer_item(post: dict[str, Any]) -> dict[str, Any]:
    """Makes a tweet as X's page gets it. A real one is about ten times as long."""
    legacy = {"full_text": post["text"], "created_at": tweet(post)["created_at"], "id_str": post["id"]}
    user = {"__typename": "User", "rest_id": "1", "legacy": {"screen_name": "someone", "followers_count": 10}}
    data = {"__typename": "Tweet", "rest_id": post["id"], "core": {"user_results": {"result": user}}}
    item = {"nav_index": "0:1:0", "item_id": post["id"], "timestamp_collected": unix_time(post) * 1000}
    item |= {"source_platform": "twitter.com", "source_platform_url": "https://x.com/search?q=news"}
    return item | {"data": data | {"legacy": legacy | {"entities": {"hashtags": [], "urls": []}}}}


def news_feed(posts: Posts) -> str:
    items = (
        f"<item><title>{escape(post['text'])}</title><guid>{post['id']}</guid>"
        f"<pubDate>{spelled(post, '%a, %d %b %Y %H:%M:%S GMT')}</pubDate></item>\n"
        for post in posts
    )
    return f'<rss version="2.0"><channel>{"".join(items)}</channel></rss>'


def write_rows(path: Path, header: list[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def write_unusual_names(path: Path, posts: Posts) -> None:
    rows = ([post["id"], spelled(post, "%Y-%m-%d %H:%M:%S BRT"), post["text"]] for post in posts)
    write_rows(path, ["Item Key", "Post Created", "Beitrag"], rows)


def write_id_times(path: Path, posts: Posts) -> None:
    ids = ((unix_time(post) * 1000 - X_CLOCK.epoch_ms << 22) + number for number, post in enumerate(posts))
    write_rows(path, ["Tweet ID", "Tweet Text"], ([f"'{next(ids)}'", post["text"]] for post in posts))


def write_relative_times(path: Path, posts: Posts) -> None:
    patterns = cycle(["%Y-%m-%d %H:%M", "%Y年%m月%d日 %H:%M", "今天%H:%M"])
    rows = ([number, spelled(post, next(patterns)), post["text"]] for number, post in enumerate(posts))
    write_rows(path, ["weibo_id", "create_time", "content"], rows)


def lines_of(record: Callable[[dict[str, Any]], Any]) -> Callable[[Path, Posts], object]:
    return lambda path, posts: path.write_text(json_lines(map(record, posts)), "utf-8")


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
    "twitter.jsonl": lines_of(tweet),
    "mastodon.json": lambda path, posts: path.write_text(json.dumps([*map(status, posts)], indent=2)),
    "jetstream.jsonl": lines_of(jetstream_event),
    "jetstream-v2.jsonl": lines_of(jetstream_frame),
    "mastodon-websocket.jsonl": lines_of(websocket_message),
    "mastodon-sse.txt": lambda path, posts: path.write_text("".join(map(server_sent_event, posts)), "utf-8"),
    "reddit.jsonl": lines_of(submission),
    "telegram.json": lambda path, posts: path.write_text(telegram_chat(posts), "utf-8"),
    "zeeschuimer.ndjson": lines_of(zeeschuimer_item),
    "news.rss": lambda path, posts: path.write_text(news_feed(posts), "utf-8"),
    "unusual-names.csv": write_unusual_names,
    "id-times.csv": write_id_times,
    "relative-times.csv": write_relative_times,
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


def main(data: Path, rounds: int, formats: list[str]) -> None:
    tune_memory()  # The commands do so too.
    with gzip.open(data) as lines:
        posts = [{key: post[key] for key in ("id", "time", "text")} for post in map(json.loads, lines)]
    count = len(posts)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in (["plain.jsonl", *formats] if formats else WRITERS)]
        for path in paths:
            WRITERS[path.name](path, posts)
        del posts
        timings = [[seconds_to_read(path, count) for path in paths] for _ in range(rounds)]
        sizes = [unpacked_size(path) for path in paths]
    seconds = [min(times) for times in zip(*timings, strict=True)]
    print(f"{count:,} posts\n{'':26}{'µs a post':>10}{'same bytes':>12}{'same posts':>12}")
    for path, taken, size in zip(paths, seconds, sizes, strict=True):
        ratio = taken / seconds[0]
        print(f"{path.name:26}{taken / count * 1e6:10.2f}{ratio * sizes[0] / size:12.2f}{ratio:12.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 5, sys.argv[3:])
