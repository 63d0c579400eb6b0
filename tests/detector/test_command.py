import json

import pytest
from typer.testing import CliRunner

from rosewire.cli import app
from rosewire.errors import UserError
from rosewire.novelty import score_novelty

TEXTS = ["Ferry aground off Oban", "A ferry is aground off Oban!", "Captain arrested", "the and of"]


def lines(field=None):
    posts = [
        {"id": f"p{n}", "time": f"2024-05-01T10:0{n}:00Z", "text": text}
        | ({field: "ab"[n % 2]} if field else {})
        for n, text in enumerate(TEXTS)
    ]
    return [json.dumps(post) + "\n" for post in posts]


@pytest.fixture(params=["file", "standard input"])
def run(request, tmp_path):
    def run(content, *options):
        path = tmp_path / "posts.jsonl"
        path.write_text("".join(content))
        source = str(path) if request.param == "file" else "-"
        arguments = ["developments", source, *options]
        return CliRunner().invoke(app, arguments, path.read_bytes(), catch_exceptions=False)

    return run


def verdicts(result):
    return [(row["id"], row["topic"], row["new"]) for row in map(json.loads, result.stdout.splitlines())]


def test_posts_are_one_topic_unless_they_name_theirs(run):
    result = run(lines("desk"))
    assert verdicts(result) == [(f"p{n}", "default", new) for n, new in enumerate([True, False, True, False])]
    assert list(json.loads(result.stdout.splitlines()[0])) == ["id", "topic", "novelty", "new"]


@pytest.mark.parametrize(("field", "options"), [("topic", []), ("desk", ["--topic-field", "desk"])])
def test_topics_are_kept_apart(run, field, options):
    expected = [("p0", "a", True), ("p1", "b", True), ("p2", "a", True), ("p3", "b", False)]
    assert verdicts(run(lines(field), *options)) == expected


def test_a_misspelt_topic_field_is_refused(run):
    with pytest.raises(UserError, match=r"no 'dsek'.*--topic-field"):
        run(lines("desk"), "--topic-field", "dsek")


def test_later_posts_change_nothing(run):
    assert run(lines()).stdout.startswith(run(lines()[:2]).stdout)


def test_a_broken_line_is_named_and_the_rest_scored(run):
    result = run([*lines()[:2], "{broken\n", *lines()[2:]])
    assert len(verdicts(result)) == len(TEXTS)
    assert "line 3" in result.stderr


def test_chinese_posts_from_python():
    texts = ["渡轮在港口外搁浅，乘客正在疏散", "港口外渡轮搁浅了，正在疏散乘客", "船长涉嫌酒驾被警方拘留"]
    assert [score.new for score in score_novelty(texts)] == [True, False, True]


def test_the_name_of_a_topic_is_no_evidence():
    one, other = (
        [score.novelty for score in score_novelty([{"text": text, "topic": name} for text in TEXTS])]
        for name in ("ferry aground", "x")
    )
    assert one == other
