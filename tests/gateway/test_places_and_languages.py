import math

import pytest
from grpc import StatusCode

from gateway_messages import LiveGateway, development, event, ids, post, status_of
from rosewire.errors import UserError

SANTIAGO = {"name": "Santiago", "country": "CL", "lat": -33.46, "lon": -70.65}
MENDOZA = {"name": "Mendoza", "country": "AR", "lat": -32.89, "lon": -68.83}
LABASA = {"name": "Labasa", "country": "FJ", "lat": -16.43, "lon": 179.38}
EVENTS = {
    "santiago": {"place": SANTIAGO, "languages": ["es", "en"]},
    "mendoza": {"place": MENDOZA, "languages": ["es"]},
    "labasa": {"place": LABASA, "languages": ["fil"]},
    "nowhere": {},
}


def watched(client, **where):
    watch = client.watch(from_start=True, **where)
    next(watch)
    return [change.event.id or change.development.event_id for change in next(watch).changes]


CALLS = {
    "list": lambda client, **where: ids(client.events(**where)),
    "stories": lambda client, **where: ids(client.stories(**where)),
    "search": lambda client, **where: [each.event.id for each in client.search("flood", **where)],
    "meaning": lambda client, **where: [each.event.id for each in client.search("洪水", **where)],
    "match": lambda client, **where: [each.event.id for each in client.match("flood", **where)],
    "related": lambda client, **where: [each.event.id for each in client.related("asker", **where)],
    "watch events": lambda client, **where: watched(client, kind="EVENTS", **where),
    "watch developments": lambda client, **where: watched(client, kind="DEVELOPMENTS", **where),
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with LiveGateway(tmp_path_factory.mktemp("places")) as gateway:
        for name, fields in EVENTS.items():
            gateway.add(name, [said := post(name, "flood")], embedding=[1], **fields)
            gateway.apply(development(name, said))
        gateway.add("asker", [post("asker", "concert")], embedding=[1])
        yield gateway.client


@pytest.mark.parametrize("call", CALLS)
def test_every_call_keeps_to_the_filter(client, call):
    for where, expected in (
        ({"countries": "cl"}, {"santiago"}),
        ({"countries": ["CL", "FJ"]}, {"santiago", "labasa"}),
        ({"near": (-33.46, -70.65, 170)}, {"santiago"}),
        ({"near": (-33.46, -70.65, 190)}, {"santiago", "mendoza"}),
        ({"near": (-16.5, -179.9, 100)}, {"labasa"}),
        ({"near": (0, 0, 100)}, set()),
        ({"languages": "ES"}, {"santiago", "mendoza"}),
        ({"languages": "en, fi"}, {"santiago"}),
        ({"languages": ["es"], "countries": ["AR"]}, {"mendoza"}),
        ({"story": "labasa"}, {"labasa"}),
    ):
        assert set(CALLS[call](client, **where)) == expected, where


@pytest.mark.parametrize("call", CALLS)
def test_every_call_refuses_a_bad_value(client, call):
    for where in (
        {"countries": "Chile"},
        {"countries": [""]},
        {"languages": "french"},
        {"near": (91, 0, 5)},
        {"near": (0, -181, 5)},
        {"near": (math.nan, 0, 5)},
        {"near": (0, 0, 0)},
        {"near": (0, 0, math.inf)},
    ):
        assert status_of(lambda where=where: CALLS[call](client, **where)) == StatusCode.INVALID_ARGUMENT


def test_the_client_says_what_near_takes(client):
    with pytest.raises(UserError, match="a latitude, a longitude and a distance"):
        list(client.events(near="Santiago"))


def test_the_latest_version_decides_and_a_watch_judges_each(gateway):
    posts = [post("1", "flood")]
    gateway.apply(event("a", posts, place=SANTIAGO), development("early", posts[0]))
    gateway.apply(event("a", posts, 2, place=MENDOZA))
    assert [ids(gateway.client.events(countries=each)) for each in ("CL", "AR")] == [[], ["a"]]
    assert watched(gateway.client, countries="CL") == ["a", "early"]
    gateway.apply(event("a", posts, 3))
    assert ids(gateway.client.events(countries="AR")) == []
