"""The bundled vectors and models, and the kernels that read them."""

import json
import shutil

import numpy as np
import pytest
from scipy.special import softmax

from rosewire import Detector, UserError
from rosewire_clusterer.make_up import MakeUp
from rosewire_shared.knowledge.files import BUNDLED, MODELS_FILE, VECTORS_FILE, load_knowledge
from rosewire_shared.knowledge.manner import MARKS, manner_features
from rosewire_shared.knowledge.network import Network, probabilities_of
from rosewire_shared.knowledge.vectors import DIMENSIONS, direction_of
from rosewire_shared.messages.categories import CATEGORIES
from rosewire_shared.messages.rows import CHATTER, PROMOTION, REPORT
from rosewire_shared.text.analyser import Analyser
from tokens import analyser, terms

MODELS = json.loads((BUNDLED / MODELS_FILE).read_bytes())
MANNERS = {
    "Earthquake hits Santiago in Chile, killing at least nine people https://example.org/a": REPORT,
    "Un incendie ravage un entrepôt près de Lille, deux pompiers blessés https://example.org/b": REPORT,
    "Get 50% off all shoes today! Free shipping, order now https://example.org/c": PROMOTION,
    "i miss my bed and i don't want to go to school": CHATTER,
}


def direction(text):
    own = np.array(terms(text), np.uint64)
    return direction_of(load_knowledge().vectors, own, np.ones(len(own), np.float32))


def marks_of(text):
    features = manner_features(analyser().words_of([text]), load_knowledge().vectors)[0]
    return dict(zip(MARKS, features[DIMENSIONS:].tolist(), strict=True))


def test_the_bundled_models_read_the_features_that_the_code_gives():
    assert MODELS["manner"]["features"][DIMENSIONS:] == list(MARKS)
    assert MODELS["news"]["features"] == list(MakeUp._fields)
    assert MODELS["category"]["answers"] == list(CATEGORIES)
    assert all(len(model["hidden"]) == len(model["features"]) + 1 for model in MODELS.values())
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 25_000_000


@pytest.mark.parametrize("word", ["sismo", "terremoto", "地震", "землетрясение", "gempa"])
def test_a_word_is_nearest_to_its_meaning_in_another_language(word):
    english = ["election", "football", "earthquake", "murder", "vaccine", "concert"]
    assert max(english, key=lambda other: direction(word) @ direction(other)) == "earthquake"


def test_a_direction_is_the_weighted_sum_at_unit_length():
    vectors = load_knowledge().vectors
    records, weights = (
        vectors.records[::5000],
        np.linspace(0, 2, len(vectors.records[::5000]), dtype=np.float32),
    )
    total = weights @ records["vector"]
    assert direction_of(vectors, records["term"], weights) == pytest.approx(
        total / np.linalg.norm(total), abs=1e-5
    )
    assert not direction("zorbatronik").any()


@pytest.mark.parametrize("seed", range(5))
def test_a_network_gives_what_matrix_products_give(seed):
    rng = np.random.default_rng(seed)
    hidden, output, features = (
        rng.normal(size=shape).astype(np.float32) for shape in ((8, 5), (6, 3), (20, 7))
    )
    units = np.maximum(features @ hidden[:-1] + hidden[-1], 0)
    expected = softmax(units @ output[:-1] + output[-1], axis=1)
    assert probabilities_of(Network(hidden, output), features) == pytest.approx(expected, abs=1e-5)


def test_marks_of_style_are_counted():
    marks = marks_of("@ann lol Win $5!! zorbatronik #BigPrize https://example.org/a?b=1")
    counts = {name: round(np.expm1(value)) for name, value in marks.items() if name in MARKS[:-5] and value}
    assert counts == {
        **dict.fromkeys(("prices", "links", "doubled characters", "unknown words", "numbers"), 1),
        **dict.fromkeys(("hashtags", "mentions", "slang"), 1),
        **dict.fromkeys(("exclamations", "words"), 2),
    }
    assert (marks["opens with a mention"], marks["opens in lower case"]) == (1, 0)


@pytest.mark.parametrize("text", ["", "!" * 5000, "地" * 5000, "#" + "Ab" * 3000, "a " * 3000])
def test_any_text_has_finite_marks(text):
    assert np.isfinite(list(marks_of(text).values())).all()


def test_a_manner_depends_on_the_text_alone():
    reader = Analyser(knowledge=load_knowledge())
    manners = reader.analyse(list(MANNERS)).manners
    assert manners.argmax(axis=1).tolist() == list(MANNERS.values())
    assert [reader.analyse([text]).manners[0].tolist() for text in MANNERS] == manners.tolist()
    stopping = Analyser(stop_words=["earthquake"], knowledge=load_knowledge())
    assert stopping.analyse(list(MANNERS)).manners.tolist() == manners.tolist()


def test_a_folder_replaces_the_bundled_models(tmp_path):
    always_sport = MODELS["category"] | {"output": np.zeros_like(MODELS["category"]["output"]).tolist()}
    always_sport["output"][-1][CATEGORIES.index("sport")] = 9
    (tmp_path / MODELS_FILE).write_text(json.dumps(MODELS | {"category": always_sport}))
    detector = Detector(knowledge=tmp_path)
    texts = [
        f"{start} earthquake hits Santiago in Chile" for start in ("Strong", "Deadly", "Major", "Big") * 2
    ]
    news = detector.add(texts) + detector.flush()
    assert news[0].category == "sport"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.json", "{}", "has neither"),
        (MODELS_FILE, "{", "models.json is not as"),
        (MODELS_FILE, json.dumps({"news": MODELS["news"]}), "models.json is not as"),
        (
            MODELS_FILE,
            json.dumps(MODELS | {"news": MODELS["news"] | {"hidden": [[1.0]]}}),
            "models.json is not as",
        ),
        (VECTORS_FILE, "", "vectors.npy is not as"),
    ],
    ids=["misspelt", "not JSON", "incomplete", "wrong shape", "empty vectors"],
)
def test_a_folder_that_will_not_do_is_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        Detector(knowledge=tmp_path)


def test_a_saved_detector_finds_its_folder_from_anywhere(tmp_path, monkeypatch):
    shutil.copy(BUNDLED / MODELS_FILE, tmp_path)
    monkeypatch.chdir(tmp_path)
    Detector(knowledge=".").save(tmp_path / "state")
    monkeypatch.chdir("/")
    assert Detector.load(tmp_path / "state").flush() == []
