"""Reads the columns that hold posts' urls, the ids that they refer to and their links."""

import re
from collections.abc import Sequence
from itertools import repeat
from typing import Any

from rosewire_shared.messages.feed import Feed
from rosewire_shared.messages.references import pack_columns
from rosewire_shared.records.link_lists import links_in
from rosewire_shared.records.parent_ids import ParentIds
from rosewire_shared.records.references import checked_links, checked_url
from rosewire_shared.records.sites import Site, tweet_at, url_on
from rosewire_shared.records.values import strings

# How a repost on Weibo starts if its author has added nothing.
_NO_COMMENT = re.compile(r"(?:转发微博|轉發微博|Repost)?[.。 ]*(?://|\n|$)")


def read_references(
    feed: Feed, sites: Sequence[Site | None], columns: Sequence[Sequence[Any]], parent_ids: ParentIds
) -> list[str]:
    """Gives the packed references of the feed's posts, from each one's site and the five columns.

    Where the input lacks any of these, it is empty.
    """
    urls, *parents, links = (() if _is_blank(column) else column for column in columns)
    if urls:
        given = map(str.strip, strings(urls))
        urls = list(map(checked_url, map(url_on, sites or repeat(None), feed.ids, given)))
    elif any(sites):
        urls = _made_urls(feed.ids, sites)
    replies, quotes, reposts = parent_ids.read(parents, feed.ids)
    if reposts and Site.WEIBO in sites:
        quotes, reposts = _with_comments_as_quotes(feed, sites, quotes, reposts)
    if links:
        others = (column or repeat("") for column in (urls, feed.ids, quotes, reposts))
        links = list(map(_outward_links, links, *others))
    return pack_columns([urls, replies, quotes, reposts, links], len(feed))


def _made_urls(ids: Sequence[str], sites: Sequence[Site | None]) -> Sequence[str]:
    """Makes urls from ids. Where all are numbers from one site, the longest one's url often shows the rest."""
    if sites.count(sites[0]) == len(sites) and "".join(ids).isdecimal():
        longest = max(ids, key=len)
        if not (url := url_on(sites[0], longest, "")):
            return ()
        if checked_url(url) and min(map(len, ids)) == len(longest):
            return list(map(url.removesuffix(longest).__add__, ids))
    return list(map(checked_url, map(url_on, sites, ids, repeat(""))))


def _is_blank(column: Sequence[Any]) -> bool:
    return set(map(type, column)) <= {type(None)}


def _with_comments_as_quotes(
    feed: Feed, sites: Sequence[Site | None], quotes: Sequence[str], reposts: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Weibo has one field for both, and a repost that adds a comment is a quote."""
    quoted, reposted = list(quotes) or [""] * len(feed), list(reposts)
    for index, original in enumerate(reposts):
        if original and sites[index] is Site.WEIBO and not _NO_COMMENT.match(feed.texts[index]):
            quoted[index], reposted[index] = quoted[index] or original, ""
    return quoted, reposted


def _outward_links(value: Any, url: str, *ids: str) -> str:
    """Leaves out links to the post itself, as for its pictures, and to the tweet that it quotes or passes on."""
    if value is None or not (links := links_in(value)):
        return ""
    return checked_links([link for link in links if link != url and tweet_at(link) not in ids])
