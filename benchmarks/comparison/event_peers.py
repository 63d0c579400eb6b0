"""Other ways to find events. Each takes one block of posts, whole, and gives a cluster for every post."""

from collections import Counter, defaultdict
from functools import cache

import numpy as np

from comparison.data import Posts, tf_idf, tokens, true_count
from rosewire_mvbrt.paper.marginal import Marginal
from rosewire_mvbrt.paper.rose_tree import RoseTree
from rosewire_mvbrt.paper.views import PaperViews
from rosewire_shared.messages.topics import RELATED

SEED = 1
OUTLIER = -1


def bags_of(posts: Posts):
    from gensim.corpora import Dictionary

    documents = tokens(posts)
    dictionary = Dictionary(documents)
    return [dictionary.doc2bow(document) for document in documents], dictionary


def gensim_lda(posts: Posts, eta: float | None):
    from gensim.models import LdaModel

    bags, words = bags_of(posts)
    # In single precision its priors of 1/K underflow when K is large, and leave every post in one topic.
    model = LdaModel(
        bags,
        true_count(posts),
        words,
        passes=10,
        alpha="auto",
        eta=eta,
        eval_every=0,
        random_state=SEED,
        dtype=np.float64,
    )
    return model.inference(bags)[0].argmax(axis=1)


def gensim_hdp(posts: Posts):
    from gensim.models import HdpModel

    bags, words = bags_of(posts)
    # Five passes, in its chunks of 256.
    model = HdpModel(bags, words, max_chunks=5 * len(bags) // 256 + 1, random_state=SEED)
    return model.inference(bags).argmax(axis=1)


def fit_tomotopy(posts: Posts, topics: int, alpha: float, weight: str = "IDF"):
    """Fits tomotopy's LDA, and gives the model and each post's main topic."""
    import tomotopy

    model = tomotopy.LDAModel(k=topics, alpha=alpha, tw=tomotopy.TermWeight[weight], seed=SEED)
    model.optim_interval = 0
    documents = tokens(posts)
    for document in filter(None, documents):
        model.add_doc(document)
    model.train(500, workers=1)
    homes = iter([np.argmax(document.get_topic_dist()) for document in model.docs])
    return model, [next(homes) if document else OUTLIER for document in documents]


def tomotopy_lda(posts: Posts, alpha: float, weight: str, surplus: int = 1):
    return fit_tomotopy(posts, surplus * true_count(posts), alpha, weight)[1]


def lda_with_tree(posts: Posts, surplus: float):
    """Fits more topics than there are events, and merges them in a rose tree by words alone, down to the true K."""
    wanted = true_count(posts)
    model, homes = fit_tomotopy(posts, round(surplus * wanted), alpha=0.1)
    masses = np.array([model.get_topic_word_dist(topic, normalize=False) for topic in range(model.k)], float)
    views = PaperViews(
        masses / masses.sum(axis=1, keepdims=True), np.empty(0, RELATED), len(posts), sigma=0.0
    )
    nodes = RoseTree(views, Marginal(views, (masses - model.eta).clip(0), model.eta)).nodes
    clusters = np.arange(model.k)
    for merge in range(model.k, 2 * model.k - wanted):
        clusters[np.isin(clusters, [nodes["left"][merge], nodes["right"][merge]])] = merge
    return [OUTLIER if home == OUTLIER else clusters[home] for home in homes]


def spectral(posts: Posts, power: float):
    from sklearn.cluster import spectral_clustering

    vectors = tf_idf(posts)
    # The small constant connects the graph; otherwise every stray post would take a cluster.
    affinity = (vectors @ vectors.T).toarray() ** power + 1e-4
    return spectral_clustering(
        affinity, n_clusters=true_count(posts), assign_labels="cluster_qr", random_state=SEED
    )


def single_pass(posts: Posts, threshold: float):
    """A post joins the nearest tf-idf centroid if it is near enough, and otherwise starts one."""
    vectors = tf_idf(posts).tolil()
    weights_by_word, square_norms, clusters = defaultdict(Counter), Counter(), []
    for words, weights in zip(vectors.rows, vectors.data, strict=True):
        dots = defaultdict(float)
        for word, weight in zip(words, weights, strict=True):
            for cluster, held in weights_by_word[word].items():
                dots[cluster] += weight * held
        cosine, home = max(((dot / square_norms[at] ** 0.5, at) for at, dot in dots.items()), default=(0, 0))
        home = home if cosine >= threshold else len(square_norms)
        square_norms[home] += 2 * dots[home] + 1
        for word, weight in zip(words, weights, strict=True):
            weights_by_word[word][home] += weight
        clusters.append(home)
    return clusters


@cache
def _encoder(name: str):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(f"sentence-transformers/{name}", device="cpu")


def bertopic(posts: Posts, encoder: str, is_told: bool = True):
    """Runs BERTopic on the texts themselves, which its encoder is made for. k-means is the way to tell it K."""
    from bertopic import BERTopic
    from sklearn.cluster import KMeans
    from umap import UMAP

    model = BERTopic(
        embedding_model=_encoder(encoder),
        umap_model=UMAP(n_components=5, min_dist=0.0, metric="cosine", random_state=SEED),  # Its own, seeded.
        hdbscan_model=KMeans(true_count(posts), n_init=10, random_state=SEED) if is_told else None,
    )
    return model.fit_transform([" ".join(filter(_is_no_link, post.text.split())) for post in posts])[0]


def _is_no_link(word: str) -> bool:
    return not word.startswith("http")
