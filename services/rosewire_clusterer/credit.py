"""Quotes a repost as its original: that one's author, text and, where it can be known, time."""

from rosewire_clusterer.singles import Single, quote
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.messages.references import unpack
from rosewire_shared.messages.reposts import layers_of
from rosewire_shared.messages.rows import UNTIMED
from rosewire_shared.records.sites import NO_HANDLE, X_URL
from rosewire_shared.v1.post_pb2 import Post

# An id of X holds the milliseconds since this moment, above its lowest bits.
_X_EPOCH_MS, _X_TIME_SHIFT, _X_ID_DIGITS = 1_288_834_974_657, 22, range(15, 20)
# A post's id is taken for one of X if the time that it holds is this near to the post's own.
_CLOCK_ERROR_MS = HOUR_MS
# The earliest author is credited whose words are this share of the longest part. Fewer are a caption, not the report.
_LEAST_PASSED_ON = 0.55
# A repost may be cut short, so only this much of it is compared with an original.
_COMPARED_CHARACTERS = 80


def quote_original(post: Single, stream: str, message: Post) -> None:
    """Quotes the post or, if it is a repost, what it passes on. The id stays its own."""
    quote(post, stream, message)
    text, original_id = message.text, unpack(post.references).repost_of
    layers = layers_of(text)
    sizes = [len(text[start:end].partition("http")[0]) for _, start, end in layers]
    depth = max(depth for depth, size in enumerate(sizes) if size >= _LEAST_PASSED_ON * max(sizes))
    author, start, _ = layers[depth]
    is_of_x = abs(_time_in(post.id) - post.time_ms) <= _CLOCK_ERROR_MS and not post.flags & UNTIMED
    if author and text[start:]:
        # The repost's address may name its author, whose delete notice no longer finds this form.
        message.author, message.text = author, text[start:]
        message.url = X_URL.format(NO_HANDLE, original_id or post.id) if is_of_x and post.references else ""
    # In a chain of reposts, the id does not say which of them it is of.
    if is_of_x and len(layers) == depth + 1 <= 2 and 0 < _time_in(original_id) <= post.time_ms:
        message.time.FromMilliseconds(_time_in(original_id))


def original_among(posts: list[Single], place: int) -> int:
    """Gives the place of the earlier post that this one passes on, or else its own. The posts are in time order."""
    post = posts[place]
    if not place or not ("@" in post.text or post.references):
        return place
    author, start, _ = layers_of(post.text)[-1]
    opening, original_id = post.text[start : start + _COMPARED_CHARACTERS], unpack(post.references).repost_of
    for earlier, other in enumerate(posts[:place]):
        if other.id == original_id or (author and opening and other.text[:_COMPARED_CHARACTERS] == opening):
            return earlier
    return place


def _time_in(post_id: str) -> int:
    """Gives the time that an id of X holds, or 0 for an id of another shape."""
    is_shaped = len(post_id) in _X_ID_DIGITS and post_id.isascii() and post_id.isdigit()
    return (int(post_id) >> _X_TIME_SHIFT) + _X_EPOCH_MS if is_shaped else 0
