"""Shows a repost as its original: that one's author, text and, where it can be known, time."""

from collections.abc import Sequence

from rosewire_shared.durations import HOUR_MS
from rosewire_shared.messages.reposts import layers_of
from rosewire_shared.records.sites import NO_HANDLE, X_URL
from rosewire_shared.v1.post_pb2 import Post

# An id of X holds the milliseconds since this moment, above its lowest bits.
_X_EPOCH_MS, _X_TIME_SHIFT, _X_ID_DIGITS = 1_288_834_974_657, 22, range(15, 20)
# A post's id is taken for one of X if the time that it holds is this near to the post's own.
_CLOCK_ERROR_MS = HOUR_MS
# The earliest author is credited whose words are this share of the longest part. Fewer are a caption, not the report.
_LEAST_PASSED_ON = 0.55


def credit_original(post: Post, news: Sequence[str] = ()) -> None:
    """If the post is a repost, rewrites it as what it passes on. The id stays its own.

    It is left as it is if its comment has most of the words of the `news`, as a correction's has.
    """
    if post.is_credited:
        return
    text, time_ms = post.text, post.time.ToMilliseconds()
    layers = layers_of(text)
    sizes = [len(text[start:end].partition("http")[0]) for _, start, end in layers]
    depth = max(depth for depth, size in enumerate(sizes) if size >= _LEAST_PASSED_ON * max(sizes))
    author, start, _ = layers[depth]
    if news and 2 * sum(word in text[start:] for word in news) <= len(news):
        return
    is_of_x = post.HasField("time") and abs(_time_in(post.id) - time_ms) <= _CLOCK_ERROR_MS
    if author and text[start:]:
        # The reposter's delete notice no longer finds this form, so nothing of theirs may stay in it.
        post.author, post.text, post.is_credited = author, text[start:], True
        post.reply_to = post.quote_of = ""
        if any(sizes[:depth]) or "http" in text[:start]:
            del post.links[:]
        has_address = is_of_x and (post.url or post.repost_of)
        post.url = X_URL.format(NO_HANDLE, post.repost_of or post.id) if has_address else ""
    # In a chain of reposts, the id does not say which of them it is of.
    if is_of_x and len(layers) == depth + 1 <= 2 and 0 < _time_in(post.repost_of) <= time_ms:
        post.time.FromMilliseconds(_time_in(post.repost_of))


def _time_in(post_id: str) -> int:
    """Gives the time that an id of X holds, or 0 for an id of another shape."""
    is_shaped = len(post_id) in _X_ID_DIGITS and post_id.isascii() and post_id.isdigit()
    return (int(post_id) >> _X_TIME_SHIFT) + _X_EPOCH_MS if is_shaped else 0
