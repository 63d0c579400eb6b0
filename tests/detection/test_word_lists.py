import pytest

from rosewire import UserError
from rosewire.word_lists import read_word_list


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_lists_saved_on_windows(encoding, tmp_path):
    (tmp_path / "terms").write_bytes("\ufeff青岚县\r\n\r\nPort Ellery\r\n".encode(encoding))
    assert read_word_list(tmp_path / "terms") == ("青岚县", "Port Ellery")


def test_an_unmarked_encoding_is_not_guessed(tmp_path):
    (tmp_path / "terms").write_text("青岚县", "gbk")
    with pytest.raises(UserError, match="not in UTF-8"):
        read_word_list(tmp_path / "terms")


def test_jiebas_columns_are_dropped_and_model_names_are_not(tmp_path):
    names = ("boeing 737 max", "iPhone 15 pro", "华为 mate", "Apollo 11")
    (tmp_path / "terms").write_text(
        "\n".join(["青岚县 5 ns", "云计算 5", "凯特 nz", "Edu 2 eng", *names]), "utf-8"
    )
    assert read_word_list(tmp_path / "terms") == ("青岚县", "云计算", "凯特", "Edu", *names)
