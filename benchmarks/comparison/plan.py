"""What is compared, on which sets, and by which figures."""

from typing import NamedTuple

from comparison import event_peers, novelty_peers
from comparison.ablation import STORIES_WITHOUT, WITHOUT, PaperWithoutDevelopments, WithoutHdpEvidence
from comparison.data import TIMELINES
from comparison.methods import Method, peer_developments, peer_events, rosewire_developments, rosewire_events


class Row(NamedTuple):
    name: str
    method: Method
    sets: tuple[str, ...] = ()  # If not all of the table's.


class Table(NamedTuple):
    title: str
    columns: list[tuple[str, str, list[str]]]  # A heading, a set, and figures.
    rows: list[Row]


def _each(name: str, *values) -> list[dict]:
    return [{name: value} for value in values]


def _paper_events(**paper) -> Method:
    return rosewire_events(PaperWithoutDevelopments, profile="paper", paper=paper)


def _paper_hdp(**paper) -> Method:
    return rosewire_developments(profile="paper", paper=paper)


_WITHOUT_CHATTER = ("event2012", "event2018", "trec-tweets", "weibo")
# trec-tweets is one block of 30,000 posts in 269 events, too many for methods that compare all pairs.
_IN_SMALL_BLOCKS = ("event2012", "event2018", "weibo")
_DAILY = ["block_ami", "block_ari"]
_EVENT_COLUMNS = [
    ("event2012, daily AMI / ARI", "event2012", _DAILY),
    ("CPU s", "event2012", ["cpu"]),
    ("event2018, daily AMI / ARI", "event2018", _DAILY),
    ("trec-tweets, NMI / ARI", "trec-tweets", ["nmi", "ari"]),
    ("weibo, AMI / ARI", "weibo", ["ami", "ari"]),
    ("noisy, precision / recall / duplicates", "noisy", ["precision", "recall", "duplicates"]),
    ("CPU s", "noisy", ["cpu"]),
]
_STORY_COLUMNS = [
    ("crises, AMI of events / stories", "crises", ["ami", "story_ami"]),
    ("weibo, story AMI", "weibo", ["story_ami"]),
    ("articles-zh, story AMI", "articles-zh", ["story_ami"]),
    ("event2012, story AMI", "event2012", ["story_ami"]),
    ("event2018, story AMI", "event2018", ["story_ami"]),
    ("sydneysiege, kept / events", "crawls/sydneysiege", ["kept", "events"]),
]
_DEVELOPMENT_COLUMNS = [
    column
    for name in TIMELINES
    for column in [
        (f"{name}, F1 / best F1", name, ["f1", "best_f1"]),
        ("AUC / least cost", name, ["auc", "min_cost"]),
        ("CPU s", name, ["cpu"]),
    ]
]
_TOMOTOPY = [
    {"alpha": 0.1, "weight": "ONE"},
    {"alpha": 0.01, "weight": "ONE"},
    {"alpha": 0.1, "weight": "IDF"},
]

_DEFAULT = Row("Default", rosewire_events())
_EVENT_PEERS = [
    Row(
        "Single pass",
        peer_events(event_peers.single_pass, *_each("threshold", 0.01, 0.02, 0.03, 0.05, 0.1, 0.2)),
        _WITHOUT_CHATTER,
    ),
    Row("tomotopy LDA", peer_events(event_peers.tomotopy_lda, *_TOMOTOPY), _WITHOUT_CHATTER),
    Row(
        "LDA with a single-view tree",
        peer_events(event_peers.lda_with_tree, *_each("surplus", 1.5, 3)),
        _IN_SMALL_BLOCKS,
    ),
    Row(
        "Spectral clustering of posts",
        peer_events(event_peers.spectral, *_each("power", 1, 2)),
        _IN_SMALL_BLOCKS,
    ),
    Row("gensim LDA", peer_events(event_peers.gensim_lda, *_each("eta", None, 0.1)), _WITHOUT_CHATTER),
    Row("gensim HDP", peer_events(event_peers.gensim_hdp), _WITHOUT_CHATTER),
    Row(
        "BERTopic",
        peer_events(event_peers.bertopic, {"encoder": "all-MiniLM-L6-v2"}),
        ("event2012", "trec-tweets"),
    ),
    Row(
        "BERTopic, multilingual",
        peer_events(event_peers.bertopic, {"encoder": "paraphrase-multilingual-MiniLM-L12-v2"}),
        ("event2018", "weibo"),
    ),
]
_MULTILINGUAL = {"encoder": "paraphrase-multilingual-MiniLM-L12-v2"}
_STORY_SETS = ("crises", "articles-zh")
_STORY_PEERS = [
    *(row._replace(sets=_STORY_SETS) for row in _EVENT_PEERS if row.name in ("Single pass", "tomotopy LDA")),
    Row(
        "BERTopic, multilingual",
        peer_events(event_peers.bertopic, _MULTILINGUAL, _MULTILINGUAL | {"is_told": False}),
    ),
]
# Chatter needs clusters of its own, so the peers are allowed many more than there are events.
_STREAM_PEERS = [
    Row("Single pass", peer_events(event_peers.single_pass, *_each("threshold", 0.1, 0.2, 0.3))),
    Row(
        "tomotopy LDA",
        peer_events(event_peers.tomotopy_lda, *(_TOMOTOPY[2] | each for each in _each("surplus", 1, 5))),
    ),
    Row("BERTopic", peer_events(event_peers.bertopic, {"encoder": "all-MiniLM-L6-v2", "is_told": False})),
]
_DEVELOPMENTS = [
    Row("Default", rosewire_developments()),
    Row("Default without the HDP's evidence", rosewire_developments(WithoutHdpEvidence)),
    Row("Paper profile (HDP)", _paper_hdp()),
    Row("Paper profile, dominating terms left in", _paper_hdp(dominating_terms=0)),
    Row("Single-Pass", peer_developments(novelty_peers.single_pass)),
    Row("LSH", peer_developments(novelty_peers.lsh, *_each("bits", 8, 13))),
    Row("Online LDA", peer_developments(novelty_peers.online_lda, *_each("topics", 10, 50))),
]
_ABLATION = [Row(f"Without {part}", rosewire_events(change)) for part, change in WITHOUT.items()]
_STORY_ABLATION = [
    Row(f"Without {part}", rosewire_events(change)) for part, change in STORIES_WITHOUT.items()
]

_SWEEP_COLUMNS = [*_EVENT_COLUMNS[:2], ("Events", "event2012", ["events"])]
_TOPICS = [Row(f"K = {topics}", _paper_events(topics=topics)) for topics in (25, 50, 100, 200)]
_SIGMA = [Row(f"σ = {sigma}", _paper_events(sigma=sigma)) for sigma in (0, 0.2, 0.6, 1)]
_DOMINATING = [Row(f"N = {terms}", _paper_hdp(dominating_terms=terms)) for terms in (0, 10, 20, 30, 40)]

TABLES = [
    Table("Events", _EVENT_COLUMNS, [_DEFAULT, Row("Paper profile (UMHE)", _paper_events()), *_EVENT_PEERS]),
    Table(
        "Stories",
        [(f"{name}, AMI / ARI", name, ["story_ami", "story_ari"]) for name in _STORY_SETS],
        [_DEFAULT, *_STORY_PEERS],
    ),
    Table(
        "A raw stream",
        [
            ("stream-2015, precision / recall", "stream-2015", ["precision", "recall"]),
            ("Events", "stream-2015", ["events"]),
            ("CPU s", "stream-2015", ["cpu"]),
        ],
        [_DEFAULT, *_STREAM_PEERS],
    ),
    Table("Developments", _DEVELOPMENT_COLUMNS, _DEVELOPMENTS),
    Table("Ablation", _EVENT_COLUMNS, [_DEFAULT, *_ABLATION]),
    Table("Ablation of stories", _STORY_COLUMNS, [_DEFAULT, *_STORY_ABLATION]),
    Table("The paper profile, by LDA's topics", _SWEEP_COLUMNS, _TOPICS),
    Table("The paper profile, by the post view's weight", _SWEEP_COLUMNS, _SIGMA),
    Table("The paper profile, by dominating terms", _DEVELOPMENT_COLUMNS[:3], _DOMINATING),
]
