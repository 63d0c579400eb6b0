from importlib.resources import files

import numpy as np
import pytest

from gateway_messages import LiveGateway, analyser, event, post
from rosewire_shared.knowledge.files import VECTORS_FILE
from rosewire_shared.knowledge.vectors import TERM_VECTOR
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1 import gateway_pb2 as api

TEXTS = {
    "quake": "Strong earthquake destroys houses in Chile",
    "flood": "Flood closes schools in Venice",
    "vote": "Les candidats avant une élection serrée",
    "storm": "Un ouragan approche des côtes",
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with LiveGateway(tmp_path_factory.mktemp("meaning")) as gateway:
        for name, text in TEXTS.items():
            gateway.add(name, [post(name, text)])
        yield gateway.client


def marked(results):
    return [(result.event.id, result.by_meaning) for result in results]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *(
            (word, "quake")
            for word in ("séisme", "地震", "terremoto", "Erdbeben", "زلزال", "terremoto Chile")
        ),
        ("inondation", "flood"),
        ("选举", "vote"),
        ("hurricane", "storm"),
    ],
)
def test_an_event_is_found_in_another_language(client, query, expected):
    assert marked(client.search(query)) == marked(client.match(query)) == [(expected, True)]
    assert marked(client.search(query, words_only=True)) == marked(client.match(query, words_only=True)) == []


@pytest.mark.parametrize("query", ["xqzvk", "banana", "数学", "river", "terremoto Venice", "séisme xqzvk"])
def test_nonsense_or_an_unrelated_word_finds_nothing(client, query):
    assert marked(client.search(query)) == marked(client.match(query)) == []


def test_a_whole_post_is_matched_across_languages(client):
    assert marked(client.match("强烈地震摧毁了许多房屋")) == [("quake", True)]
    assert marked(client.match("Mi hermana vende casas muy bonitas")) == []


def test_word_matches_come_first_even_if_they_fit_less_well(gateway):
    gateway.add("english", [post("1", "earthquake")], score=9)
    gateway.add("italian", [post("2", "terremoto Modena scossa crolli paura")])
    matched = gateway.client.match("terremoto")
    assert (
        marked(matched)
        == marked(gateway.client.search("terremoto"))
        == [("italian", False), ("english", True)]
    )
    assert matched[0].similarity >= matched[1].similarity > 0


def test_pages_go_on_from_words_to_meaning_with_the_best_fit_first(gateway):
    words = ["earthquake", "concert", "banana", "violin"]
    gateway.apply(
        *(event(f"word{n}", [post(f"w{n}", "terremoto")], score=-n) for n in range(3)),
        *(event(f"meant{n}", [post(f"m{n}", " ".join(words[: n + 1]))], score=n) for n in range(4)),
    )
    stub, request, pages = gateway.stub(), api.SearchEventsRequest(query="terremoto", page_size=2), []
    while not pages or request.page_token:
        page = stub.SearchEvents(request)
        pages.append(" ".join(result.event.id for result in page.results))
        request.page_token = page.next_page_token
    assert pages == ["word0 word1", "word2 meant0", "meant1 meant2", "meant3"]


def test_the_gateways_own_vectors_decide(tmp_path):
    records = np.zeros(2, TERM_VECTOR)
    records["term"], records["vector"] = analyser(()).analyse(["banana", "earthquake"]).tokens["term"], 9
    np.save(tmp_path / VECTORS_FILE, records)
    with LiveGateway(tmp_path / "gateway", DetectionSettings(knowledge=tmp_path)) as gateway:
        gateway.add("quake", [post("1", "earthquake")])
        assert marked(gateway.client.search("banana")) == [("quake", True)]
        assert marked(gateway.client.search("地震")) == []


def test_each_word_of_the_glossary_is_one_term():
    lines = files("rosewire_gateway.queries").joinpath("glossary.txt").read_text("utf-8").splitlines()
    words = [word for line in lines if line[0] != "#" for word in line.replace(":", "").split()]
    assert set(analyser(()).analyse(words).token_counts.tolist()) == {1}
