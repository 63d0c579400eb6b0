import pytest
from grpc import StatusCode
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway_messages import LiveGateway, event, event_posts, post
from rosewire.client.queries import GatewayError
from rosewire_gateway.queries.search import SAMPLED_POSTS
from rosewire_shared.settings.detection import DetectionSettings

TEXTS = {
    "en": "Earthquakes hit the Café district #ChileQuake",
    "bureau": "中国地震局发布了最新消息",
    "apart": "北京今天发生地震，iPhone都掉了",
    "bridge": "南京市长江大桥封闭",
    "split": "这块地，震动很大",
    "ja": "東京で大きな地震がありました",
    "ru": "Землетрясение на Камчатке",
    "ko": "서울에서 지진 발생",
    "war": "The war is over, says #ceasefirenow",
    "operators": "near miss: column and star",
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with LiveGateway(tmp_path_factory.mktemp("search")) as gateway:
        for name, text in TEXTS.items():
            gateway.add(name, [post(name, text)])
        yield gateway.client


def found(client, query):
    return {result.post.id for result in client.search_posts(query)}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("EARTHQUAKE cafe", {"en"}),
        ("the earthquake", {"en"}),
        ("#chilequake", {"en"}),
        ("#CeasefireNow", {"war"}),
        ("war", {"war"}),
        ("中国地震", {"bureau"}),
        ("earthquake tsunami", set()),
        ("地震", {"bureau", "apart", "ja"}),
        ("震", {"bureau", "apart", "ja", "split"}),
        ("北京地震", {"apart"}),
        ("地震 iphone", {"apart"}),
        ("市长", {"bridge"}),
        ("江大", {"bridge"}),
        ("東京 地震", {"ja"}),
        ("ありました", {"ja"}),
        ("камчатка", {"ru"}),
        ("서울", {"ko"}),
        ("earthquake OR column", set()),
        ('column NOT star"', {"operators"}),
        ("column:star", {"operators"}),
        ("earthq*", set()),
    ],
)
def test_posts_and_events_are_found_by_all_their_words(client, query, expected):
    assert found(client, query) == expected
    assert {result.event.id for result in client.search(query) if not result.by_meaning} == expected


def test_every_piece_of_a_chinese_sentence_finds_it(client):
    for name in ("bureau", "bridge"):
        text = TEXTS[name]
        for start in range(len(text)):
            for end in range(start + 1, len(text) + 1):
                assert name in found(client, text[start:end]), text[start:end]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"\"'*^:()+-{}\0 地震ー・", "NEAR", "OR", "star", "&quot;"]) | st.text(max_size=3)
    )
)
def test_no_query_is_a_syntax_error(client, pieces):
    try:
        outcome = found(client, "".join(pieces)) <= set(TEXTS)
    except GatewayError as error:
        outcome = error.code == StatusCode.INVALID_ARGUMENT
    assert outcome


def test_the_database_remembers_the_users_dictionary_and_stop_words(tmp_path):
    dictionary = ("歼-20", "C++")
    with LiveGateway(tmp_path, DetectionSettings(dictionary=dictionary, stop_words=("breaking",))) as gateway:
        posts = [post("jet", "歼-20首飞"), post("code", "C++ compiler"), post("other", "歼击机 20 compiler")]
        gateway.apply(event("a", posts), event_posts("a", posts, dictionary=dictionary))
        assert found(gateway.client, "歼-20") == {"jet"}
        assert found(gateway.client, "breaking c++") == {"code"}


def test_a_flood_of_newer_posts_hides_no_event_that_is_about_the_word(gateway):
    gateway.add("old", [post("old", "Volcano erupts", stream="en")])
    flood = [post(str(number), f"volcano cake recipe {number}") for number in range(SAMPLED_POSTS + 1)]
    gateway.add("flood", flood)
    first, second = gateway.client.search("volcano")
    assert (first.event.id, first.post, second.event.id) == ("flood", flood[-1], "old")
    assert [result.post.id for result in gateway.client.search("volcano", stream="en")] == ["old"]
    assert [result.post.id for result in gateway.client.search_posts("volcano", stream="en")] == ["old"]
    assert [result.post for result in gateway.client.search_posts("cake")] == flood[::-1]


def test_event_results_are_paged(gateway):
    gateway.apply(
        *(event(f"{number:03}", [post(str(number), "volcano")], score=0.1) for number in range(230))
    )
    assert [int(result.event.id) for result in gateway.client.search("volcano")] == list(range(229, -1, -1))
