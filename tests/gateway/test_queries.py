from datetime import UTC, datetime, timedelta

import pytest
from grpc import StatusCode

from gateway_messages import START_MS, development, event, event_posts, ids, post, status_of
from rosewire_gateway.queries.posts import sparklines
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.event_pb2 import Event, TreeNode

START = datetime.fromtimestamp(START_MS / 1000, UTC)


def run_of(name, seconds, text="flood in venice", **fields):
    return [post(f"{name}{number}", text, second, **fields) for number, second in enumerate(seconds)]


def test_lists_are_ranked_and_filtered(gateway):
    gateway.add("early", run_of("e", [0, 10, 20]), score=2)
    gateway.add("late", run_of("l", [100]), score=3, status=Event.ENDED)
    gateway.add("long", run_of("o", [5, 200], stream="fr"), score=1)
    gateway.add("gone", run_of("g", [1]), score=9, merged_into="early")
    gateway.add("untimed", run_of("u", [None] * 4, stream="corpus"), score=0.5)
    events = gateway.client.events

    assert ids(events()) == ["late", "early", "long", "untimed"]
    assert ids(events("SIZE")) == ["untimed", "early", "long", "late"]
    assert ids(events("LAST_TIME")) == ["long", "late", "early", "untimed"]
    assert ids(events("FIRST_TIME")) == ["late", "long", "early", "untimed"]
    assert ids(events(stream="fr")) == ["long"]
    assert ids(events(statuses=["MERGED", "ENDED"])) == ["gone", "late"]
    assert ids(events(min_size=3)) == ["early", "untimed"]
    assert ids(events(start_time=START + timedelta(seconds=21))) == ["late", "long"]
    assert ids(events(end_time=START + timedelta(seconds=5))) == ["early"]


def test_pages_neither_skip_nor_repeat_while_events_arrive(gateway):
    for number in range(25):
        gateway.add(f"old{number:02}", run_of(f"o{number}-", [0]), score=number // 4 / 10)
    stub, request, seen = gateway.stub(), api.ListEventsRequest(page_size=5), []
    while True:
        page = stub.ListEvents(request)
        assert page.events
        seen += ids(page.events)
        gateway.add(f"new{len(seen)}", run_of(f"n{len(seen)}-", [0]), score=100)
        if not page.next_page_token:
            break
        request.page_token, request.page_size = page.next_page_token, 4
    assert seen == [f"old{number:02}" for number in reversed(range(25))]


def test_the_client_lists_each_event_once_though_ranks_change_between_pages(gateway):
    quoted = [post("1", "flood")]
    gateway.apply(*(event(f"e{number}", quoted, score=number) for number in range(150)))
    listing = gateway.client.events()
    listed = [next(listing)]
    gateway.apply(event("e1", quoted, 2, score=999), event("e149", quoted, 2, score=0))
    listed += listing
    assert ids(listed) == [f"e{number}" for number in (*range(149, 1, -1), 0, 1)]


def test_page_sizes_are_clamped_and_tokens_belong_to_their_query(gateway):
    gateway.add("a", run_of("p", range(250)))
    stub = gateway.stub()
    first = stub.ListPosts(api.ListPostsRequest(event_id="a"))
    assert len(first.posts) == 20
    assert len(stub.ListPosts(api.ListPostsRequest(event_id="a", page_size=10**6)).posts) == 200
    other = api.ListPostsRequest(event_id="a", newest_first=True, page_token=first.next_page_token)
    assert status_of(lambda: stub.ListPosts(other)) == StatusCode.INVALID_ARGUMENT


def test_a_page_of_long_posts_ends_early_enough_for_a_default_client(gateway):
    posts = run_of("p", range(30), "水" * 99_000)
    gateway.apply(event("a", run_of("p", [0])), event_posts("a", posts))
    page = gateway.stub().ListPosts(api.ListPostsRequest(event_id="a", page_size=30))
    assert 0 < len(page.posts) < 30
    assert ids(gateway.client.posts("a")) == ids(posts)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("ListEvents", api.ListEventsRequest(page_size=-1)),
        ("ListEvents", api.ListEventsRequest(page_token="not a token")),
        ("ListEvents", api.ListEventsRequest(page_token="水")),
        ("ListEvents", api.ListEventsRequest(order=99)),
        ("ListEvents", api.ListEventsRequest(filter={"statuses": [0]})),
        ("ListEvents", api.ListEventsRequest(filter={"start_time": {"seconds": 2**62}})),
        (
            "ListEvents",
            api.ListEventsRequest(filter={"start_time": {"seconds": 2}, "end_time": {"seconds": 1}}),
        ),
        ("GetEvent", api.GetEventRequest()),
        ("SearchEvents", api.SearchEventsRequest()),
        ("SearchPosts", api.SearchPostsRequest(query="the")),
        ("SearchPosts", api.SearchPostsRequest(query="flood " * 100)),
        ("MatchText", api.MatchTextRequest()),
        ("MatchText", api.MatchTextRequest(text="flood", limit=-1)),
    ],
)
def test_bad_requests_are_invalid_arguments(gateway, method, message):
    assert status_of(lambda: getattr(gateway.stub(), method)(message)) == StatusCode.INVALID_ARGUMENT


def test_an_event_known_only_from_its_posts_is_not_found_yet(gateway):
    gateway.apply(event_posts("a", run_of("p", [0])))
    client = gateway.client
    for call in (client.event, client.tree, client.timeline, client.related, lambda a: next(client.posts(a))):
        assert status_of(lambda call=call: call("a")) == StatusCode.NOT_FOUND
    assert list(client.search_posts("flood")) == list(client.search("flood")) == list(client.events()) == []


def test_get_gives_the_whole_message_and_lists_a_summary(gateway):
    tree = [TreeNode(parent=-1, size=2, words=["flood"]), TreeNode(parent=0, size=1, words=["venice"])]
    whole = event("a", run_of("p", [0, 1]), embedding=[0.6, 0.8], tree=tree, burst=4.5)
    gateway.apply(whole)
    whole.story = "a"
    assert gateway.client.event("a") == whole
    assert gateway.client.tree("a") == tree
    [listed] = gateway.client.events()
    assert (listed.title, listed.words, listed.embedding, listed.tree) == (whole.title, [], [], [])


def test_a_merged_id_leads_to_the_survivor_and_all_its_rows(gateway):
    runs = {name: run_of(name, range(start, 450, 3)) for start, name in enumerate("abc")}
    for name, posts in runs.items():
        gateway.add(name, posts)
        gateway.apply(development(name, posts[1]))
    gateway.apply(event("c", runs["c"], 2, merged_into="b"), event("b", runs["b"], 2, merged_into="a"))
    in_order = [each for trio in zip(*runs.values(), strict=True) for each in trio]
    client = gateway.client

    assert client.event("c").id == "a"
    assert list(client.posts("c")) == in_order
    assert list(client.posts("a", newest_first=True)) == in_order[::-1]
    assert ids(client.developments("b")) == ["a/a1", "b/b1", "c/c1"]
    assert sum(client.timeline("b").counts) == 450
    assert {result.event_id for result in client.search_posts("venice", event_id="c")} == {"a"}
    assert [result.event.id for result in client.search("venice")] == ["a"]


def test_timelines_and_sparklines_count_posts_in_round_steps(gateway):
    posts = run_of("p", [0, 30, 61, 3 * 3600])
    gateway.apply(event("a", posts), event_posts("a", posts[:1]))
    gateway.apply(event_posts("a", posts[1:], version=2))

    whole = gateway.client.timeline("a")
    assert (whole.start_time.ToMilliseconds(), whole.step.seconds) == (START_MS, 60)
    assert whole.counts == [2, 1, *[0] * 178, 1]
    part = gateway.client.timeline(
        "a", start_time=START + timedelta(seconds=1), end_time=START + timedelta(hours=3)
    )
    assert (part.start_time.ToMilliseconds(), part.step.seconds) == (START_MS + 30_000, 1)
    assert part.counts == [1, *[0] * 30, 1]
    with gateway.store.reading() as reading:
        [line] = [each.to_timeline() for each in sparklines(reading.db, [1, 99]).values()]
    assert (line.start_time, line.step.seconds, line.counts) == (whole.start_time, 300, [3, *[0] * 35, 1])


def test_a_stream_without_times_shows_none(gateway):
    posts = run_of("p", [None] * 3)
    gateway.add("a", posts)
    assert list(gateway.client.posts("a")) == posts
    assert gateway.client.timeline("a") == api.Timeline(counts=[1, 1, 1])


def test_related_events_are_the_nearest_standing_ones(gateway):
    embeddings = {"a": [1, 0], "near": [0.8, 0.6], "far": [0.28, 0.96], "opposite": [-1, 0], "none": []}
    for name, embedding in embeddings.items():
        gateway.add(name, run_of(name, [0]), embedding=embedding)
    gateway.add("merged", run_of("m", [0]), embedding=[1, 0], merged_into="a")
    related = gateway.client.related("merged")
    assert [(each.event.id, round(each.similarity, 2)) for each in related] == [("near", 0.8), ("far", 0.28)]
    assert len(gateway.client.related("a", limit=1)) == 1
    assert gateway.client.related("none") == []


def test_a_text_is_matched_to_its_event_or_to_none(gateway):
    gateway.add("quake", run_of("q", [0], "Earthquake shakes Chile, tsunami warning"))
    gateway.add("vote", run_of("v", [0], "Chile election warning: voters queue"))
    gateway.add("fire", run_of("f", [0], "上海 仓库 火灾 消防员"))

    def matched(text):
        return [result.event.id for result in gateway.client.match(text)]

    assert matched("tsunami warnings after earthquakes in CHILE") == ["quake", "vote"]
    assert matched("上海的仓库发生火灾") == ["fire"]
    assert matched("my holiday in Chile") == matched("the of and") == []
