"""The posts that an event or a development quotes, and taking deleted ones out."""

from rosewire_shared.records.values import known_ids
from rosewire_shared.titles import title_of
from rosewire_shared.v1.event_pb2 import Development, Event

_TITLE_KEYWORDS = 5


def quoted_ids(message: Event | Development) -> list[str]:
    if isinstance(message, Development):
        return [message.post.id]
    return [message.first_post.id, *[post.id for post in message.posts[:]]]


def scrub(message: Event | Development, deleted_ids: set[str]) -> bool:
    """Take out the posts that notices name. True if it quoted any.

    A development stays, since announcements are never retracted, but says no more than the post's id.
    """
    gone = {each for each in quoted_ids(message) if not deleted_ids.isdisjoint(known_ids(each))}
    if not gone:
        return False
    if isinstance(message, Development):
        message.post.text = message.post.author = ""
        del message.keywords[:]
        return True
    if message.first_post.id in gone:
        message.ClearField("first_post")
    kept = [post for post in message.posts if post.id not in gone]
    if message.posts and message.posts[0].id in gone:
        keywords = " ".join(keyword.word for keyword in message.keywords[:_TITLE_KEYWORDS])
        message.title = title_of(kept[0].text) if kept else keywords
    del message.posts[:]
    message.posts.extend(kept)
    return True
