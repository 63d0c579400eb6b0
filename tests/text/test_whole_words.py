"""Keywords in scripts without spaces. The posts are model-written."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rosewire
from rosewire_shared.text.whole_words import whole_words

# Spaces mark where words end. The posts have none.
JAPANESE = (
    [
        "月ヶ岡 駅 で 脱線 事故 が 発生 した",
        "月ヶ岡 の 脱線 現場 に 救急車 と 消防車 が 到着",
        "速報 ： 月ヶ岡 駅 で 列車 が 脱線 、 負傷者 あり",
        "脱線 の 影響 で 月ヶ岡 駅 は 運転 再開 の 見込み なし",
    ],
    ["心配 です", "救急車 が 多い", "新幹線 で 行く", "負傷者 が 心配", "会社 に 遅れる"],
)
THAI = (
    [
        "โรงงาน ระเบิด ที่ ระยอง อพยพ ประชาชน",
        "ด่วน ระยอง โรงงาน ระเบิด ตำรวจ ปิด ถนน",
        "ประชาชน ใน ระยอง ตกใจ เสียง ระเบิด จาก โรงงาน",
        "ตำรวจ สอบสวน เหตุ ระเบิด โรงงาน ระยอง",
    ],
    ["ขอ ให้ ปลอดภัย", "โรง พยาบาล เต็ม", "อพยพ แล้ว", "ถนน ปิด", "ควัน เยอะ มาก"],
)


@pytest.mark.parametrize(
    ("text", "piece", "expected"),
    [
        ("🚑🚑現場に救急車が来た", "急車", "救急車"),
        ("月ヶ岡駅で脱線", "月", "月ヶ岡"),
        ("月ヶ岡駅で脱線", "岡駅", "月ヶ岡駅"),
        ("再開の見込みなし", "見込", "見込み"),
        ("電車が止まってる", "止", "止まってる"),
        ("今日は帰れないので待つ", "帰", "帰れない"),
        ("その駅から歩く", "駅", "駅"),
        ("あっ、地震だ", "地震", "地震"),
        ("เกิดระเบิดที่เชียงใหม่วันนี้", "ยงใ", "เชียงใหม่"),
        ("ເກີດນ້ຳຖ້ວມຢູ່ວຽງຈັນ", "ຽງຈັ", "ວຽງຈັນ"),
        ("មានទឹកជំនន់នៅភ្នំពេញ", "នំពេ", "ភ្នំពេញ"),
        ("ရန်ကုန်တွင်ငလျင်လှုပ်ခဲ့သည်", "လျင်", "ငလျင်လှုပ်"),
        ("中华人民共和国", "人民", "人民"),
        ("Ellery's terminal です", "Ellery", "Ellery"),
    ],
)
def test_a_piece_grows_to_its_words(text, piece, expected):
    start = text.index(piece)
    assert whole_words(text, start, start + len(piece)) == expected


@settings(derandomize=True)
@given(st.lists(st.text("救急車ヶっん々のเกิด่ 🔥a\0\u200d", max_size=60), min_size=3, max_size=3))
def test_any_piece_stays_within_what_it_grows_to(parts):
    before, piece, _ = parts
    grown = whole_words("".join(parts), len(before), len(before) + len(piece))
    assert piece in grown
    assert grown in "".join(parts)


@pytest.mark.parametrize(("language", "named"), [(JAPANESE, "月ヶ岡"), (THAI, "ระเบิด")], ids=["ja", "th"])
def test_every_word_that_an_event_or_a_development_shows_is_whole(language, named):
    sentences = [(report.split(), remark.split()) for remark, report in product(*reversed(language))] * 2
    found = rosewire.detect(
        {"text": f"{''.join(report)} {''.join(remark)}", "time": 1747138200 + 60 * number, "author": number}
        for number, (report, remark) in enumerate(sentences)
    )
    phrases = {
        "".join(words[start:end])
        for words in (part for sentence in sentences for part in sentence)
        for end in range(len(words) + 1)
        for start in range(end)
    }
    shown = {word.word for event in found for word in event.words}
    shown |= {word for development in found.developments for word in development.keywords}
    assert any(named in word for word in shown)
    assert shown <= phrases
