"""The title that one post gives."""

import time

import pytest

from rosewire_shared.messages.titles import TITLE_CHARACTERS, title_of

DAM = "Dam bursts near Varnholm after days of rain"


@pytest.mark.parametrize(
    "text",
    [
        f"RT @desk: BREAKING: {DAM} https://a.example/1",
        f"Wow RT @desk: RT @wire: {DAM} #flood #Varnholm",
        f"“@desk: {DAM} http://a.example/1”",
        f"#news #flood {DAM} via @desk",
        f"{DAM} (from @desk) https://a.example/1",
        f"#Flood RT desk: {DAM}",
        f"{DAM} - Daily Post",
        f"[VIDEO] {DAM} | Daily Post 😱",
        f"{DAM} htt…",
        f"{DAM}: Dam bursts near Varnholm after days of rain, and officials",
        f"{DAM}: Hundreds of people were told to lea... http://a.example/1",
        f"{DAM}: VARNHOLM (AP) — Hundreds were told to leave",
        f"{DAM}, and hundreds of peo…",
        f"Did you hear? {DAM}",
        DAM.replace("Varnholm", "#Varnholm"),
        f"{DAM} - Daily Post\n" + "Hundreds of people were told to leave their homes. " * 9,
    ],
)
def test_what_a_headline_would_not_have_is_left_out(text):
    assert title_of(text) == DAM


@pytest.mark.parametrize(
    "text",
    [
        "Gov. Ostrava says U.S. Army will mend the dam in St. Varnholm",
        "Police: dam bursts near Varnholm - hundreds flee",
        "Velmora Rovers beat Varnholm United 2 - 1",
        "Live-fire exercise starts a blaze near Varnholm",
        "Breaking the record, Ostrava wins in Varnholm",
    ],
)
def test_a_headline_is_left_whole(text):
    assert title_of(text) == text


def test_a_chinese_sentence_ends_with_its_quotation():
    text = "青岚县一座大坝今天上午决口，下游村民已转移。”小王和家人说，“前不久我们才搬来"
    assert title_of(text, ["大坝"]) == "青岚县一座大坝今天上午决口，下游村民已转移"


def test_a_last_hashtag_stays_if_the_sentence_needs_it():
    assert (
        title_of("Hundreds flee as a dam bursts in #Varnholm #flood")
        == "Hundreds flee as a dam bursts in Varnholm"
    )


def test_a_weibo_post_gives_its_headline_or_else_its_best_sentence():
    assert (
        title_of("太可怕了//@新闻台:【#青川水库决堤# 数百人撤离】今天凌晨，水库决堤。[泪]")
        == "青川水库决堤 数百人撤离"
    )
    text = "今天早上起来就看到了这个消息。青川水库凌晨决堤，数百名村民撤离。大家一定要注意安全啊！"
    assert title_of(text, ["水库", "决堤"]) == "青川水库凌晨决堤，数百名村民撤离"


@pytest.mark.parametrize(
    "piece", ["#a ", "@a ", "RT @a: ", " - A", ": ", "【", ". ", "#", "h", "a", "中_", "\n", "!"]
)
def test_any_text_gives_a_short_title_quickly(piece):
    started = time.process_time()
    assert (
        0 < len(title_of(piece * 50_000 + "x" if piece.strip() else f"x{piece * 50_000}")) <= TITLE_CHARACTERS
    )
    assert time.process_time() - started < 0.5
