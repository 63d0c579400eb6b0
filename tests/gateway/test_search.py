import pytest
from grpc import StatusCode
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway_messages import LiveGateway, event, event_posts, post
from rosewire.client.queries import GatewayError
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.feeds_pb2 import Deletion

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
    "agency": "WHO declares an emergency, and the U.S. agrees",
    "question": "who declares what, and who tells us?",
    "troops": "US troops leave the UK",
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
        ("WHO", {"agency"}),
        ("WHO declares", {"agency"}),
        ("who declares", {"agency", "question"}),
        ("WHO DECLARES", {"agency", "question"}),
        ("U.S.", {"agency", "troops"}),
        ("US", {"agency", "troops"}),
        ("u.k. troops", {"troops"}),
        ("war troops", set()),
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
    flood = [post(str(number), f"volcano cake recipe {number}") for number in range(501)]
    gateway.add("flood", flood)
    first, second = gateway.client.search("volcano")
    assert (first.event.id, first.post, second.event.id) == ("flood", flood[-1], "old")
    assert [result.post.id for result in gateway.client.search("volcano", stream="en")] == ["old"]
    assert [result.post.id for result in gateway.client.search_posts("volcano", stream="en")] == ["old"]
    assert [result.post for result in gateway.client.search_posts("cake")] == flood[::-1]


def mention(gateway, event_id, word, count=1, **fields):
    """Stores an event whose posts have a word that is not among its main words."""
    posts = [post(f"{event_id}-{number}", f"Ferry delayed, {word}", number) for number in range(count)]
    gateway.apply(event(event_id, [post(event_id, "Ferry delayed")], **fields), event_posts(event_id, posts))


def test_every_event_is_found_and_ranked_by_all_of_its_matching_posts(gateway):
    counts = {"old": 700, **{f"small-{number}": 1 + number % 3 for number in range(300)}, "flood": 3000}
    for name, count in counts.items():
        mention(gateway, name, "volcano", count)
    mention(gateway, "merged", "volcano", 800, merged_into="small-0")
    counts["small-0"] += 800
    found = [result.event.id for result in gateway.client.search("volcano", words_only=True)]
    assert found == sorted(counts, key=lambda name: (counts[name], name), reverse=True)


def test_a_search_follows_posts_that_come_go_and_expire(gateway):
    def events():
        return {result.event.id for result in gateway.client.search("volcano", words_only=True)}

    assert events() == set()
    mention(gateway, "first", "volcano")
    assert events() == {"first"}
    gateway.now_s += 31 * 86_400
    gateway.apply()
    # These take the expired event's number, but must not take its post's.
    gateway.apply(event("other", [post("other", "High tide")]))
    for name in ("third", "fourth", "fifth"):
        mention(gateway, name, "volcano", 300 if name == "fifth" else 1)
        assert name in events()
    gateway.apply(Deletion(id="fourth-0"))
    assert events() == {"third", "fifth"}


def test_a_stop_word_of_the_posts_language_hides_no_event(gateway):
    gateway.add("fr", [post("fr", "Les agriculteurs bloquent la route dans le centre")], languages=["fr"])
    gateway.add("en", [post("en", "#BRA score, and the crowd is on its feet")], languages=["en"])
    assert found(gateway.client, "dans route") == {"fr"}
    assert found(gateway.client, "#BRA and") == {"en"}


def test_event_results_are_paged(gateway):
    gateway.apply(
        *(event(f"{number:03}", [post(str(number), "volcano")], score=0.1) for number in range(230))
    )
    assert [int(result.event.id) for result in gateway.client.search("volcano")] == list(range(229, -1, -1))
