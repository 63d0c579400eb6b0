"""A report and its server find and mark the same, also in the posts that the report has no room for."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from gateway_messages import event, event_posts, post
from newsroom import serving, titles, write_run
from page_scripts import load_sources
from rosewire_shared.v1.feeds_pb2 import Deletion

TEXTS = {
    "palace": "Réunion de crise à l’Élysée ce soir",
    "agency": "WHO warns the U.S. of an outbreak",
    "question": "who will tell us about the outbreak",
    "quake": "An earthquake hits Varnholm #ChileQuake",
    "bureau": "中国地震局发布了最新消息",
    "apart": "北京今天发生地震，iPhone都掉了",
    "korean": "서울에서 지진 발생",
    "thai": "เกิดแผ่นดินไหวที่เชียงใหม่",
    "russian": "Землетрясение на Камчатке",
}
CROWD = 4000
LAST = {CROWD - 3: "a lighthouse keeper waves", CROWD - 2: "海啸预警", CROWD - 1: "a secret tunnel"}


def told(name, texts, language="en", **fields):
    """An event whose main words are none of its posts'."""
    posts = [post(f"{name}-{number}", text, number) for number, text in enumerate(texts)]
    described = event(
        name, [post(name, "Something happens")], size=len(posts), languages=[language], **fields
    )
    return [described, event_posts(name, posts)]


def run_with_a_crowd():
    crowd = [
        LAST.get(number, f"Ferry delayed at gate {number % 50}, harbour closed") for number in range(CROWD)
    ]
    return [
        *(each for name, text in TEXTS.items() for each in told(name, [text])),
        *told("early", ["The ferry has left"], category="BUSINESS"),
        *told("split", ["A lighthouse", "A keeper"]),
        *told("joined", ["The ferry is in a lagoon"], merged_into="split"),
        *told("russian-crowd", ["Новости"] * 400, "ru"),
        *told("crowd", crowd),
        Deletion(id=f"crowd-{CROWD - 1}"),
    ]


@contextmanager
def both_sources(context, report):
    with serving(report) as url, context.new_page() as page:
        load_sources(page, report, url)
        yield page


@pytest.fixture(scope="module")
def sources(context, tmp_path_factory):
    report = write_run(tmp_path_factory.mktemp("crowd"), run_with_a_crowd(), max_bytes=150_000)
    assert "lighthouse keeper" not in report.read_text("utf-8")
    with both_sources(context, report) as page:
        yield page


def search(page, source, query, category=None):
    """Gives whether the answer is whole, and for each event what is marked in its post. A refusal gives its status."""
    return page.evaluate(
        """async ([source, query, category]) => {
        try {
          const { matches, whole } = await sources[source].search(query, null, category);
          const marked = (text) => marks(query, text).map((range) => text.slice(...range));
          return [whole, Object.fromEntries(matches.map(([{ id }, row]) => [id, row && marked(row[1])]))];
        } catch (error) {
          return error.status ?? error.stack;
        }}""",
        [source, query, category],
    )


@pytest.mark.parametrize("source", ["report", "served"])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("ferries", {"crowd": ["Ferry"], "early": ["ferry"], "split": ["ferry"]}),
        ("the Earthquakes in varnholms", {"quake": ["earthquake", "Varnholm"]}),
        ("l’Elysée", {"palace": ["l’Élysée"]}),
        ("l'elysee reunions", {"palace": ["Réunion", "l’Élysée"]}),
        ("U.S.", {"agency": ["U.S"]}),
        ("US", {"agency": ["U.S"]}),
        ("WHO", {"agency": ["WHO"]}),
        ("W.H.O.", {"agency": ["WHO"]}),
        ("U.K.", {}),
        ("who outbreak", {"agency": ["outbreak"], "question": ["outbreak"]}),
        ("quake", {"quake": ["Quake"]}),
        ("#chilequake", {"quake": ["ChileQuake"]}),
        ("地震", {"bureau": ["地震"], "apart": ["地震"]}),
        ("北京的地震", {"apart": ["北京", "地震"]}),
        ("震局", {"bureau": ["震局"]}),
        ("地震iphone", {"apart": ["地震", "iPhone"]}),
        ("서울", {"korean": ["서울에서"]}),
        ("แผ่นดินไหว", {"thai": ["แผ่นดินไหว"]}),
        ("камчатка", {"russian": ["Камчатке"]}),
        ("happened", dict.fromkeys([*TEXTS, "early", "split", "russian-crowd", "crowd"])),
        ("earthq", {}),
        ("ferry earthquake", {}),
        ("ferry zeppelin", {}),
        ("tunnel", {}),
    ],
)
def test_the_same_events_are_found_and_the_same_words_marked(sources, source, query, expected):
    assert search(sources, source, query) == [True, expected]


@pytest.mark.parametrize("query", ["lighthouse keepers", "海啸"])
def test_a_report_finds_an_event_by_a_post_that_it_cannot_show(sources, query):
    assert list(search(sources, "served", query)[1]) == ["crowd"]
    assert search(sources, "report", query) == [True, {"crowd": None}]


@pytest.mark.parametrize("source", ["report", "served"])
def test_filters_and_refusals_are_the_same(sources, source):
    assert search(sources, source, "ferry", "business") == [True, {"early": ["ferry"]}]
    assert search(sources, source, "ferry", "mistyped") == [True, {}]
    assert [search(sources, source, query) for query in ("the", "who", "🙂")] == [400] * 3


def test_a_search_within_an_event_gives_its_matching_posts_in_order(sources):
    def found(source):
        return sources.evaluate(
            """async (source) => {
            let [ids, answer] = [[], { next: null }];
            do {
              answer = await sources[source].searchPosts("crowd", "gates 17", answer.next);
              ids.push(...answer.rows.map(([id]) => id));
            } while (answer.next);
            return [ids, answer.total, answer.held ?? null];
            }""",
            source,
        )

    expected = [f"crowd-{number}" for number in range(17, CROWD, 50)]
    assert found("served") == [expected, len(expected), None]
    shown, total, held = found("report")
    assert 0 < held < total == len(expected)
    assert shown == expected[:held]


def test_a_report_whose_index_has_no_room_for_all_posts_says_so(context, tmp_path):
    texts = [f"Ferry {number * 7919 % 100_003:x}z" for number in range(20_000)]
    report = write_run(tmp_path, [*told("small", ["A lagoon"]), *told("crowd", texts)], max_bytes=120_000)
    with both_sources(context, report) as page:
        assert search(page, "report", "lagoon") == [False, {"small": ["lagoon"]}]
        assert list(search(page, "served", texts[-1])[1]) == ["crowd"]
        assert search(page, "report", texts[-1]) == [False, {}]


def test_the_page_lists_and_marks_what_the_search_finds(page, address_of):
    headed = [post("headed", "Those who stayed tell us why")]
    page.goto(address_of([*run_with_a_crowd(), event("headed", headed), event_posts("headed", headed)]))
    for query, marked in (("WHO", ["WHO"]), ("l’Elysée", ["l’Élysée"]), ("keepers", ["keeper"] * 2)):
        page.get_by_role("searchbox").fill(query)
        expect(page.locator("mark")).to_have_text(marked)
        expect(titles(page)).to_have_count(len(marked))
