from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from rosewire_clusterer.agreement import agreeing_posts, first_plain, uses_of, variety_of
from rosewire_clusterer.singles import (
    records_of,
    restored_singles,
    singles_of,
    singles_state,
    withdraw,
    write_singles,
)
from rosewire_clusterer.spellings import find_spellings
from rosewire_clusterer.stage import ClustererStage
from rosewire_shared.knowledge.files import load_knowledge
from rosewire_shared.messages.notices import Notices, id_mark
from rosewire_shared.messages.rows import CAPITALISED, HASHTAG, MENTION, ROW, TOKEN
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.text.analyser import Analyser
from rosewire_shared.v1.pipeline_pb2 import TreeGroups
from rosewire_shared.v1.post_pb2 import Posts
from rosewire_shared.views import DEFAULT_VIEWS
from rosewire_shared.views.tags import LeafTags
from sparse_rows import word_rows

TERMS = np.arange(5, dtype=np.uint64)
seeds = pytest.mark.parametrize("seed", range(20))


def random_posts(seed):
    """Each post's set of terms, and the ROWs and TOKENs of them all."""
    rng = np.random.default_rng(seed)
    sets = [set(rng.integers(0, 12, rng.integers(0, 5)).tolist()) for _ in range(rng.integers(1, 30))]
    rows, tokens = np.zeros(len(sets), ROW), np.zeros(sum(map(len, sets)), TOKEN)
    rows["tokens"], tokens["term"] = list(map(len, sets)), [term for own in sets for term in own]
    rows["opening"], rows["author"] = rng.integers(0, 15, (2, len(rows)))
    tokens["flags"] = CAPITALISED * rng.integers(0, 2, len(tokens))
    return [own & set(TERMS.tolist()) for own in sets], rows, tokens


@seeds
def test_variety_is_as_defined(seed):
    _, rows, tokens = random_posts(seed)
    tokens["term"] *= 2  # So that each has a bit of its own in a signature.
    wordings = [set(own.tolist()) for own in np.split(tokens["term"], np.cumsum(rows["tokens"])[:-1])]
    authors, openings = rows["author"].tolist(), rows["opening"].tolist()
    new_wordings = [
        post
        for post, own in enumerate(wordings)
        if all(len(own & other) < 0.75 * max(len(own), len(other)) for other in wordings[:post])
    ]
    voices = sum(openings[post] not in openings[:post] for post in new_wordings)
    writers = len(set(authors) - {0}) + authors.count(0)
    assert variety_of(rows, tokens) == (voices, len(new_wordings), writers)


@seeds
def test_agreement_is_as_defined(seed):
    sets, rows, tokens = random_posts(seed)
    pairs = [list(combinations(sorted(own), 2)) for own in sets]
    together = Counter(pair for own in pairs for pair in own)
    expected = sum(any(together[pair] >= 2 for pair in own) for own in pairs)
    assert agreeing_posts(TERMS, rows, tokens, 2) == expected


@seeds
def test_the_first_plain_post_has_the_top_term_or_two_others(seed):
    sets, rows, tokens = random_posts(seed)
    shared = {term for term in TERMS.tolist() if sum(term in own for own in sets) >= 3}
    plain = (post for post, own in enumerate(sets) if 0 in own & shared or len(own & shared) >= 2)
    assert first_plain(TERMS, rows, tokens, 3) == next(plain, len(sets))


@seeds
def test_uses_are_counted_by_their_form(seed):
    _, _, tokens = random_posts(seed)
    tokens["flags"][::3] |= HASHTAG
    tokens["flags"][1::3] |= MENTION
    flags = tokens["flags"][np.isin(tokens["term"], TERMS)]
    expected = (len(flags), *map(np.count_nonzero, (flags == CAPITALISED, flags & HASHTAG, flags & MENTION)))
    assert uses_of(TERMS, tokens) == expected


def written(singles):
    write_singles(singles, message := Posts())
    return message


def message_of(texts, openings=None, authors=None):
    analysis, rows = Analyser().analyse(texts), np.zeros(len(texts), ROW)
    rows["tokens"] = [len(Analyser().analyse([text]).tokens) for text in texts]
    rows["opening"], rows["author"] = openings or range(len(texts)), authors or 0
    columns = {"ids": texts, "texts": texts, "authors": texts, "times_ms": range(len(texts))}
    return Posts(**columns, rows=rows.tobytes(), tokens=analysis.tokens.tobytes())


@pytest.mark.parametrize("texts", [[], ["🌊 flood in Venice", "the", "威尼斯洪水"]])
def test_posts_survive_being_taken_apart(texts):
    message = message_of(texts)
    singles = singles_of(message, "news")
    assert written(singles) == message
    assert restored_singles(singles_state(singles), "news") == singles
    assert [len(records_of([single])[1]) for single in singles] == records_of(singles)[0]["tokens"].tolist()
    assert all(written([single]).ByteSize() <= single.most_bytes for single in singles)


@pytest.mark.parametrize(
    ("texts", "spelling"),
    [
        (["🌊 floods", "Flood"], "floods"),
        (["floods", "🌊 Flood", "a Flood", "floods", "floods"], "Flood"),
        (["flood", "floods", "Flood"], "flood"),
        (["#flood", "#flood", "flooding"], "flooding"),
        (["drought"], None),
    ],
)
def test_a_term_is_spelt_as_most_of_its_first_plain_uses(texts, spelling):
    [term] = Analyser().analyse(["flood"]).tokens["term"].tolist()
    found = find_spellings([term], word_rows([{term: 1}]).words, singles_of(message_of(texts), ""))
    assert found.get(term) == spelling


@pytest.mark.parametrize(
    ("openings", "authors", "is_spelt"),
    [([1, 2], [7, 8], True), ([1, 2], None, True), ([1, 1], [7, 8], False), ([1, 2], [7, 7], False)],
)
def test_a_word_of_one_voice_is_not_spelt(openings, authors, is_spelt):
    [term] = Analyser().analyse(["flood"]).tokens["term"].tolist()
    posts = singles_of(message_of(["flood", "flood"], openings, authors), "")
    assert bool(find_spellings([term], word_rows([{term: 1}]).words, posts)) == is_spelt


def test_what_was_found_in_a_post_goes_when_it_is_withdrawn():
    def words_in(post):
        return post.text.split()

    [post], [twin] = (singles_of(message_of(["flood"]), "") for _ in range(2))
    assert post.once(words_in) is post.once(words_in) == ["flood"]
    assert post == twin
    withdraw([post], "", Notices())
    assert post.once(words_in) == []


def test_a_notice_takes_the_tags_off_a_tick_that_waits_for_its_other_parts():
    stage, posts = ClustererStage(DetectionSettings()), message_of(["Fire in Oslo"])
    part = TreeGroups(tick={"stream": "news", "serial": 1, "parts": 2}, posts=posts)
    LeafTags(DEFAULT_VIEWS, load_knowledge()).add(part, [1])
    list(stage.process(part))
    assert part.post_tags
    list(stage.process(TreeGroups(tick={"stream": "news"}, notices=[id_mark("news", posts.ids[0])])))
    assert (part.posts.texts, part.post_tags) == ([""], [])
