"""Finding names in Chinese, by the parts of speech that jieba gives."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from rosewire_clusterer.spellings import are_independent
from rosewire_shared.kernels.compiled import Array, offsets_of
from rosewire_shared.places.gazetteer import Gazetteer
from rosewire_shared.places.mentions import mentions_in

_TAGGED_CHARACTERS = 2000  # Tagging is slow, so only this much text proposes names. All of it counts them.
_CANDIDATES = 24  # Only so many of the most used are checked.
_COMMON_ZIPF = (
    38  # jieba takes many common words for people. Higher keeps more of them, and more famous people.
)
_GROWING_SHARE = 0.8  # A name takes in the next character if this share of its uses have it.
_PERSON, _ORGANISATION = "nr", "nt"
_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟谭陆汪范"
    "廖贾夏韦傅邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵钱严覃武戴莫孔汤"
)
_GRAMMAR = "的了是在和与被说称案里上们"  # These follow a word without being part of it.
# Foreign names are spelt by sound, with these characters.
_FOREIGN = re.compile(
    "[阿埃艾爱安奥巴拜贝本比彼波伯博布茨达戴丹德登迪蒂多恩尔菲费芬弗夫福盖戈格古哈赫霍基吉加杰金京卡凯坎康科克肯库拉莱兰朗劳"
    "勒雷里利连列林琳隆卢鲁伦罗洛马玛迈麦曼梅蒙米密摩莫默姆穆纳娜奈内尼妮涅纽诺欧帕佩皮普奇齐乔切琼丘瑞萨塞桑瑟森沙莎什施舒"
    "斯丝松苏索塔泰坦特提图托瓦威韦维温沃乌西希谢辛逊雅亚耶伊因约泽扎詹兹佐顿·]{3,}"
)
# jieba also takes set phrases for organisations, and kinds of court.
_BODY = re.compile("(?!人民|[初中高]级).+[会院部局厅委署所社报台网团队军党校学司行厂国盟心]")
# Links, @names, #topics# and [emoticons].
_NOT_PROSE = re.compile(r"https?://[!-~]+|@[\w-]+|#[^#\n]{1,60}#|\[\w{1,8}\]")


def chinese_names(texts: list[str], rows: Array, tokens: Array, gazetteer: Gazetteer) -> dict[str, int]:
    """Gives the names that two independent posts use, each with the number of its posts."""
    prose = [_NOT_PROSE.sub(lambda match: " " * len(match[0]), text) for text in texts]
    joined = "\n".join(prose)
    tags = _proposals(joined)
    uses = Counter({name: joined.count(name) for name in tags})
    candidates = [name for name, count in uses.most_common(_CANDIDATES) if count > 1]
    places, offsets = mentions_in(gazetteer, candidates), offsets_of(rows["tokens"].astype(np.int64))
    records, names = rows.view(np.recarray), {}
    for name, has_place in zip(candidates, np.diff(places.offsets).tolist(), strict=True):
        first, *others = (post for post, text in enumerate(prose) if name in text)
        if has_place and tags[name] == _PERSON:
            continue
        if len(name) == 2:
            own = tokens[offsets[first] : offsets[first + 1]]
            zipfs = own["zipf"][own["start"] == prose[first].find(name)]
            if not len(zipfs) or zipfs[0] > _COMMON_ZIPF:
                continue
        if any(are_independent(records[first], records[other]) for other in others):
            names[name] = 1 + len(others)
    return names


def _proposals(text: str) -> dict[str, str]:
    """Gives the words that may be names, with their tags."""
    import rjieba  # Its dictionary takes time and memory that other languages need not spend.

    start = text[:_TAGGED_CHARACTERS]
    # Laughter is spelt with one of the same characters.
    proposals = {name.strip("·"): _PERSON for name in _FOREIGN.findall(start) if len(set(name)) > 2}
    for (word, tag), (following, _) in dict.fromkeys(pairwise(rjieba.tag(start + "\n"))):
        if tag == _ORGANISATION and _BODY.fullmatch(word):
            proposals[word] = tag
        elif word[0] in _SURNAMES and 2 <= len(word) <= 3:
            # jieba often cuts a rare name before its last character.
            is_cut = len(word + following) == 3 and following.isalpha() and following not in _GRAMMAR
            if is_cut and text.count(word + following) >= _GROWING_SHARE * text.count(word):
                proposals[word + following] = _PERSON
            elif tag.startswith(_PERSON):
                proposals[word] = _PERSON
    return proposals
