import random
import re

import pytest

from gateway_messages import development, event, event_posts, ids, post
from rosewire_gateway.store import upkeep
from rosewire_gateway.store.bulk import BulkWriter
from rosewire_gateway.store.documents import spell_terms
from rosewire_gateway.store.writer import PURGE_INTERVAL_S
from rosewire_shared.messages.notices import Notices, mark_of, wording_mark
from rosewire_shared.messages.quotations import scrub
from rosewire_shared.records.values import distinct_id
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.text.analyser import Analyser
from rosewire_shared.v1.feeds_pb2 import Deletion
from rosewire_shared.v1.post_pb2 import Post

SECRET = post("secret", "regrettable 饕 confession")
OTHERS = [post(str(number), "flood in venice", number) for number in (1, 2)]
# The event's words are everyone's, so here they come from the other posts.
QUOTING = {"first_post": SECRET, "posts": [SECRET, *OTHERS], "title": SECRET.text}
STORY = [event("a", OTHERS, **QUOTING), event_posts("a", [SECRET, *OTHERS]), development("a", SECRET)]
NOTICES = [Deletion(id="secret"), Deletion(stream="default", author="author-secret")]


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def traces(folder):
    """Index entries share their first bytes with a neighbour, so only their ends are looked for."""
    term = int(Analyser().analyse(["regrettable"]).tokens["term"][0])
    signs = [b"regrettable", b"confession", b"author-secret", "饕".encode(), spell_terms([term])[2:].encode()]
    data = on_disk(folder)
    return [sign for sign in signs if sign in data]


def settle(gateway):
    gateway.now_s += PURGE_INTERVAL_S
    for _ in range(20):
        gateway.apply()


@pytest.mark.parametrize("notice", NOTICES)
@pytest.mark.parametrize("place", range(len(STORY) + 1))
def test_a_deleted_post_is_neither_shown_nor_stored_whenever_the_notice_comes(gateway, place, notice):
    for message in [*STORY[:place], notice, *STORY[place:], event("a", OTHERS, 2, **QUOTING)]:
        gateway.apply(message)
    client = gateway.client
    watch = client.watch(from_start=True)
    next(watch)
    replay = next(watch).changes
    shown = [client.event("a"), *client.events(), *client.posts("a"), *client.developments("a"), *replay]

    assert len(replay) == 3
    assert not [each for each in shown if "confession" in str(each) or "author-secret" in str(each)]
    assert (client.event("a").title, ids(client.event("a").posts)) == ("flood in venice", ["1", "2"])
    assert list(client.search_posts("regrettable")) == list(client.search("饕")) == []
    assert sum(client.timeline("a").counts) == 3
    settle(gateway)
    assert traces(gateway.path.parent) == []


@pytest.mark.parametrize("place", [0, 3])
def test_a_notice_takes_every_post_that_came_with_its_id(gateway, place):
    given = "https://social.example.org/" + "7" * 70
    edits = [post(distinct_id(given, text, 0, ""), text) for text in ("confession", "edited confession")]
    kept = [post(f"{given}#1", "flood in venice", 1), post(f"{given}7", "flood in venice", 2)]
    quoting = {"first_post": edits[0], "posts": edits + kept, "title": edits[0].text}
    story = [event("a", kept, **quoting), event_posts("a", edits + kept), development("a", edits[1])]
    for message in [*story[:place], Deletion(id=given), *story[place:]]:
        gateway.apply(message)
    client = gateway.client
    assert ids(client.posts("a")) == ids(client.event("a").posts) == ids(kept)
    assert "confession" not in f"{client.event('a')}{list(client.developments('a'))}"


@pytest.mark.parametrize("notice", [*NOTICES, Deletion(wording=wording_mark("", SECRET.text))])
@pytest.mark.parametrize("order", ["npr", "nrp", "pnr", "prn", "rnp", "rpn"])
def test_reposts_in_other_events_go_with_their_post(gateway, notice, order):
    reposts = [post("r1", f"RT @someone: {SECRET.text}"), post("r2", f"Look//@someone:{SECRET.text}")]
    quoting = {"first_post": reposts[0], "posts": reposts + OTHERS, "title": reposts[0].text}
    steps = {
        "n": [notice],
        "p": [] if notice.wording else STORY,
        "r": [
            event("b", OTHERS, **quoting),
            event_posts("b", reposts + OTHERS),
            development("b", reposts[1]),
        ],
    }
    for step in order:
        gateway.apply(*steps[step])
    assert ids(gateway.client.posts("b")) == ids(gateway.client.event("b").posts) == ids(OTHERS)
    settle(gateway)
    assert traces(gateway.path.parent) == []


def test_an_accounts_notice_takes_its_posts_of_any_event_but_of_one_stream(gateway):
    for event_id, stream in (("a", "news"), ("b", "news"), ("c", "sport")):
        posts = [post(f"{event_id}{number}", "flood in venice", number, stream) for number in range(3)]
        posts[0].author = posts[2].author = "Ann"
        gateway.add(event_id, posts)
    gateway.apply(Deletion(stream="news", author="@ann"))
    assert [ids(gateway.client.posts(name)) for name in "abc"] == [["a1"], ["b1"], ["c0", "c1", "c2"]]


def test_a_post_that_arrives_blank_is_stored_as_deleted(gateway):
    arriving, notices = event_posts("a", [SECRET, *OTHERS]), Notices()
    notices.add([mark_of(NOTICES[0])])
    assert scrub(arriving, notices)
    gateway.apply(event("a", OTHERS), arriving)
    assert ids(gateway.client.posts("a")) == ids(OTHERS)
    assert sum(gateway.client.timeline("a").counts) == 3


def test_a_notice_for_another_stream_deletes_nothing(gateway):
    gateway.apply(Deletion(stream="before", id="secret"), *STORY)
    gateway.apply(Deletion(stream="after", id="secret"))
    settle(gateway)
    assert next(gateway.client.posts("a")) == gateway.client.event("a").first_post == SECRET
    assert len(traces(gateway.path.parent)) == 5


def test_an_event_that_loses_its_last_typical_post_is_titled_by_its_keywords(gateway):
    gateway.apply(event("a", OTHERS, **QUOTING | {"posts": [SECRET]}))
    gateway.apply(Deletion(stream="default", id="secret"))
    assert gateway.client.event("a").title == "flood venice"


@pytest.mark.parametrize("notice", NOTICES)
def test_a_finished_file_holds_no_deleted_text(tmp_path, notice):
    repost = Post(id="repost", text=f"Look\n{SECRET.text}")
    with BulkWriter(tmp_path / "rosewire.db", DetectionSettings()) as database:
        for message in [notice, event_posts("b", [repost]), *STORY]:
            database.add(message)
    assert b"venice" in on_disk(tmp_path)
    assert traces(tmp_path) == []


def test_rows_that_moved_between_pages_leave_no_copies(gateway):
    chance = random.Random(7)
    runs = {f"e{number}": [] for number in range(40)}
    versions = dict.fromkeys(runs, 0)
    standing = []
    for tick in range(500):
        messages = []
        for name in chance.sample(list(runs), 8):
            new = [post(f"{name}-{tick}-{n}", "flood " * chance.randint(1, 30), tick) for n in range(3)]
            for each in new:
                each.text += f"<{each.id}>"
            runs[name] += new
            standing += ids(new)
            versions[name] += 1
            quoted = chance.sample(runs[name], 3)
            messages += [event(name, quoted, versions[name]), event_posts(name, new, versions[name])]
            messages.append(development(name, new[0]))
        for _ in range(12):
            messages.append(Deletion(id=standing.pop(chance.randrange(len(standing)))))
        gateway.apply(*messages)
    settle(gateway)
    stored = {mark.decode() for mark in re.findall(rb"<(e[0-9-]+)>", on_disk(gateway.path.parent))}
    assert stored == set(standing)


def test_the_index_is_purged_in_steps_while_posts_keep_coming(gateway, monkeypatch):
    monkeypatch.setattr(upkeep, "_MERGED_PAGES", 5)
    filler = [post(f"f{number}", f"flood w{number}a w{number}b") for number in range(20_000)]
    gateway.apply(*STORY, event_posts("b", filler))
    gateway.apply(Deletion(id="secret"))
    assert traces(gateway.path.parent)
    for number in range(60):
        gateway.apply(event_posts("c", [post(f"c{number}", "flood")], number + 1))
    assert traces(gateway.path.parent) == []


def reported(quoted):
    figures = [
        {"kind": "DEAD", "value": 3, "sources": 1, "post": quoted},
        {"kind": "INJURED", "value": 9, "sources": 4, "post": quoted},
        {"kind": "MISSING", "value": 2, "sources": 1, "post": OTHERS[0]},
    ]
    return event("lead", OTHERS, first_report=quoted, figures=figures)


def figures_of(figures):
    return [(figure.value, figure.post.id) for figure in figures]


@pytest.mark.parametrize("notice", NOTICES)
@pytest.mark.parametrize("quoted_id", ["secret", "repost"])
@pytest.mark.parametrize("order", ["npl", "nlp", "pnl", "pln", "lnp", "lpn"])
def test_another_events_post_leaves_a_leads_first_report_and_figures(gateway, notice, quoted_id, order):
    lead = reported(
        Post(id=quoted_id, text=SECRET.text, author=SECRET.author, is_credited=quoted_id == "repost")
    )
    for step in order:
        gateway.apply(*{"n": [notice], "p": STORY, "l": [lead, event_posts("lead", OTHERS)]}[step])
    stored = gateway.client.event("lead")
    assert not stored.HasField("first_report")
    assert figures_of(stored.figures) == [(9, ""), (2, "1")]
    settle(gateway)
    assert traces(gateway.path.parent) == []


def test_deleting_the_repost_behind_a_first_report_leaves_the_other_reposts(gateway):
    reposts = [post("r2", f"RT @ann: {SECRET.text}"), *OTHERS]
    gateway.apply(reported(Post(id="r1", text=SECRET.text, author="ann", is_credited=True)))
    gateway.add("b", reposts)
    gateway.apply(Deletion(id="r1"))
    assert not gateway.client.event("lead").HasField("first_report")
    assert ids(gateway.client.posts("b")) == ids(gateway.client.event("b").posts) == ids(reposts)


def test_a_deleted_post_leaves_the_new_figures_of_other_posts():
    arriving, notices = event_posts("lead", OTHERS), Notices()
    arriving.new_figures.extend(reported(SECRET).figures)
    notices.add([mark_of(NOTICES[0])])
    assert scrub(arriving, notices)
    assert figures_of(arriving.new_figures) == [(9, ""), (2, "1")]
    assert not scrub(arriving, notices)
