"""How many independent voices report an event."""

import msgspec
import pytest

from analysed import single
from rosewire_clusterer.voices import MOST_VOICES, Voices

DAM, FLIGHT = "Dam bursts near Varnholm after days of rain", "Hundreds flee their homes as the river rises"


def voices_of(*posts):
    voices = Voices()
    voices.read([single(text, author=author) for author, text in posts])
    return voices


def test_an_author_counts_once_and_so_do_reposts_and_copies():
    posts = [
        ("Desk", DAM),
        ("desk", FLIGHT),
        ("a", f"RT @desk: {DAM}"),
        ("b", f"{DAM} https://a.example #dam"),
    ]
    assert len(voices_of(*posts, ("c", f"So awful, my aunt lives there RT @desk: {FLIGHT}"))) == 1
    assert len(voices_of(*posts, ("d", "The water is up to our windows"))) == 2


def test_posts_without_authors_count_by_their_wordings():
    assert len(voices_of(("", DAM), ("", DAM), ("", FLIGHT))) == 2


def test_a_merge_counts_no_voice_and_no_copy_twice():
    voices = voices_of(("desk", DAM))
    voices.absorb(voices_of(("desk", FLIGHT), ("copier", DAM), ("witness", "The water is up to our windows")))
    assert len(voices) == 2


def test_many_voices_are_estimated_in_bounded_memory_and_restored_exactly():
    cry, voices, restored = single("omg"), Voices(), Voices()
    posts = [msgspec.structs.replace(cry, author=f"a{number}") for number in range(30_000)]
    voices.read(posts[:20_000])
    restored.restore(voices.state())
    for each in (voices, restored):
        each.read(posts[10_000:])
    assert len(voices) == len(restored) == pytest.approx(30_000, rel=0.06)
    assert len(voices.state()["voices"]) <= MOST_VOICES
