"""Reads what the words in a column's name suggest. A hint only ranks columns whose values already fit.

>>> sorted(hint.name for hint in hints_in("userCreatedAt"))
['MAKING', 'PERSON', 'TIME']
"""

import re
from enum import Enum
from functools import lru_cache


class Hint(Enum):
    """Each value lists words. A Chinese one counts anywhere in a name."""

    TEXT = "text content body message msg post tweet status comment caption title 正文 内容"
    TIME = "time timestamp ts date datetime day epoch unix unixtime utc at on when 时间 日期"
    ID = "id uid uuid guid key pk 编号"
    # The making of the post, and what was done to it afterwards.
    MAKING = "created create creation published publish pub posted post sent tweet tweeted 发布 发表"
    LATER = (
        "collected collection scraped scrape crawled crawl retrieved fetched downloaded imported indexed inserted "
        "ingested exported updated update edited modified deleted last expires 采集 抓取 爬取 更新"
    )
    # The column describes the author, or another post.
    PERSON = (
        "user author account page profile channel group owner sender from bio birth birthday birthdate dob "
        "joined join registered signup 用户 作者 博主 注册 生日"
    )
    RELATED = "parent reply replied quote quoted retweet retweeted conversation thread root source 源"
    AMOUNT = "count number num total views likes followers size length duration"


_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WORDS = {hint: frozenset(hint.value.split()) for hint in Hint}
_CHINESE = {hint: [word for word in words if not word.isascii()] for hint, words in _WORDS.items()}


@lru_cache(4096)
def hints_in(name: str) -> frozenset[Hint]:
    words = {word.lower() for word in _WORD.findall(name)}
    return frozenset(
        hint for hint in Hint if words & _WORDS[hint] or any(word in name for word in _CHINESE[hint])
    )
