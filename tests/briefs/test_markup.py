"""Whatever strangers write stays text in a brief, by a real CommonMark parser."""

import re
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rosewire_shared.briefs.markup import inert, link_to
from rosewire_shared.briefs.request import BriefRequest
from rosewire_shared.briefs.writer import Briefed, write_brief
from rosewire_shared.v1.event_pb2 import Development, Event
from rosewire_shared.v1.gateway_pb2 import Story
from rosewire_shared.v1.post_pb2 import Post

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKS = [*"\\`*_~[]()<>!#&;|-=+:\"' ", "a", "1", "震", "**", "](", "[a]", "<b>", "&lt;", "&#8238;", "<!--"]
ADDRESSES = ["http://", "https://", "ftp://", "www.", ".", "com", "Org", "@", "mailto:", "//"]
CONTROLS = [
    "\n",
    "\n\n",
    "\r",
    "\t",
    "    ",
    "\x00",
    "\x1b[2J",
    "\x9b",
    "\u202e",
    "\u2066",
    "\u200f",
    "\u2028",
]
# What renderers and mail programs turn into links.
ADDRESS = re.compile(r"://|//\w|www\.|mailto:|\w@[\w-]+\.\w|\w\.(com|org)", re.IGNORECASE)


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=25).map("".join)


HOSTILE = texts(MARKS + ADDRESSES + CONTROLS) | st.text()


def brief_of(text, name, url="https://example.org/1"):
    post = Post(text=f"x{text}", author=f"x{name}", url=url)
    lead = Event(
        title=text,
        place={"name": name, "country": name},
        first_report=post,
        figures=[{"kind": "DEAD", "value": 2, "post": post}],
    )
    briefed = Briefed(Story(id=f"x{name}", lead=lead), [Development(post=post)])
    return write_brief(BriefRequest("e1"), None, [briefed])


def tokens(markdown):
    return [each for block in PARSER.parse(markdown) for each in block.children or [block]]


def structure(markdown):
    return [(each.type, each.tag, each.attrs) for each in tokens(markdown) if each.type != "text"]


def shown(markdown):
    return "\n".join(
        "".join(each.content for each in block.children) for block in PARSER.parse(markdown) if block.children
    )


@settings(max_examples=500, deadline=None)
@given(HOSTILE, HOSTILE)
@example("[" * 60, "](x)")
@example("![a](b) <img src=x>\n# a\n| a |\n|---|", "a@b.c")
def test_no_text_or_name_changes_the_structure_or_leaves_an_address_or_a_control(text, name):
    markdown = brief_of(text, name)
    assert structure(markdown) == structure(brief_of("plain", "ann"))
    assert not ADDRESS.search(shown(brief_of(text, name, url="")))
    hidden = {each for each in markdown + shown(markdown) if unicodedata.category(each) in ("Cc", "Cf")}
    assert hidden <= set("\n\u200c\u200d")


@settings(max_examples=500, deadline=None)
@given(texts(MARKS))
def test_rendering_gives_the_text_back(text):
    assert shown(f"# {inert(text, 300)}") == " ".join(text.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("M6.5 quake (U.S.): 3 dead & 10+ hurt! #Lima @ann_lee [泪]", None),
        ("14 dead.More at http://t.co/Ab1\nor a@b.org", "14 dead. More at t[.]co/Ab1 or a@b[.]org"),
        ("好//@小林:7.0级 👩\u200d🚒", None),
        ("flood " * 100, "flood " * 15 + "flood…"),
        ("震" * 51, "震" * 50 + "…"),
    ],
)
def test_ordinary_posts_read_well_unrendered(text, expected):
    assert inert(text, 100) == (expected or text)


@settings(max_examples=300, deadline=None)
@given(HOSTILE)
@example("%E2%80%AE) [a](b")
def test_an_address_makes_one_link_to_its_own_host_or_none(path):
    if link := link_to(f"https://example.org/{path}"):
        opening, label, _ = PARSER.parseInline(link)[0].children
        assert opening.attrs["href"].startswith("https://example.org/")
        assert label.content == "example.org"


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "data:text/html,a", "//a.org", "http://", "http://[", "https://a.org@b.org/", ""],
)
def test_only_web_pages_are_linked(url):
    assert link_to(url) == ""
