"""Made-up streams of posts, with events planted in chatter."""

import random
from datetime import UTC, datetime, timedelta

from rosewire.post import Post

START = datetime(2024, 3, 1, tzinfo=UTC)
EVERYDAY = """
coffee lunch dinner morning weekend sleep tired happy friend family music movie school class office meeting
train bus walk rain sun cold warm dog cat phone book read write game play watch cook eat drink tea beer party
birthday holiday beach shop store money car drive road late early week month summer winter garden kitchen
window door table chair bed dream laugh smile song dance picture camera letter paper teacher student doctor
brother sister mother father baby street town river mountain tree flower green blue red yellow shirt shoes
hair hand heart mind story question answer lesson homework exam test gym running football season team ticket
concert radio television computer internet message breakfast chicken cheese bread sugar milk chocolate apple
orange rice fish busy lucky funny crazy sweet quiet beautiful perfect terrible favorite waiting talking
thinking feeling sitting driving shopping learning missing wishing
""".split()  # noqa: SIM905


def coined_words(rng, count):
    """Words that no language has, and that no stemmer would confuse."""
    return [
        "".join(rng.choice("bdfgklmnprtvz") + rng.choice("aiou") for _ in range(4)) + "k"
        for _ in range(count)
    ]


def spread(rng, texts, name, start_minutes, minutes, stream=""):
    """The texts as posts at random times, each by its own author. Ids are `name`-0, `name`-1 and so on."""
    offsets = sorted(rng.uniform(start_minutes, start_minutes + minutes) for _ in texts)
    return [
        Post(f"{name}-{number}", text, START + timedelta(seconds=int(60 * offset)), f"{name}{number}", stream)
        for number, (text, offset) in enumerate(zip(texts, offsets, strict=True))
    ]


def chatter(count, minutes, seed=0, stream=""):
    rng = random.Random(f"chatter {seed}")
    texts = [" ".join(rng.sample(EVERYDAY, 5) + coined_words(rng, 1)) for _ in range(count)]
    return spread(rng, texts, f"chatter{seed}", 0, minutes, stream)


def event_words(name):
    return coined_words(random.Random(f"words {name}"), 12)


def event(name, count, start_minutes, minutes, words=None, stream=""):
    """Each post has three of the event's four main words, two of its others and an everyday one."""
    rng, words = random.Random(f"event {name}"), words or event_words(name)
    texts = []
    for _ in range(count):
        chosen = rng.sample(words[:4], 3) + rng.sample(words[4:], 2) + rng.sample(EVERYDAY, 1)
        rng.shuffle(chosen)
        texts.append(" ".join(chosen))
    return spread(rng, texts, name, start_minutes, minutes, stream)


def in_time_order(*groups):
    return sorted((post for group in groups for post in group), key=lambda post: post.time)


def planted(events=3, posts_each=40, chatter_posts=2000, minutes=600, stream=""):
    """Chatter throughout, and events "plant0", "plant1"... one after another from a third of the way in."""
    starts = [minutes / 3 + minutes / 2 * number / events for number in range(events)]
    groups = [
        event(f"plant{number}{stream}", posts_each, start, minutes / 10, stream=stream)
        for number, start in enumerate(starts)
    ]
    return in_time_order(chatter(chatter_posts, minutes, stream=stream), *groups)
