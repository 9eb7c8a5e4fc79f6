import codecs
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.errors import RagateError
from gate.reading import clean, decode, read_bytes, well_formed

TEXT = "question\nWhere is the café – and it’s “open”?\n"
NOTE = "f is not Unicode, so it was read as Windows-1252. If letters look wrong, save it as UTF-8."


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        *(TEXT.replace("\n", end).encode() for end in ("\r\n", "\r", "\r\r\n", "\n\ufeff")),
        TEXT.encode() + b"\x1a",
    ],
)
def test_every_way_of_saving_gives_the_same_text(data):
    assert decode(data, "f").text == TEXT


WESTERN = ["café", "Größe", "£5 or €6", "½ price™", "Hyvää päivää", "Ça a été", "20 °C", "It’s", "¿Qué?", "a\xa0b"]
OTHER = ["Сколько это стоит?", "保証期間は", "→ ∑ ≤ ✓", "می\u200cخواهم", "👩\u200d💻", "żółć"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("frame", ["question\n%s\n", "question\n%s\n\n", '{"question": "%s"}'])
def test_short_files_keep_their_text_and_only_a_code_page_gets_a_note(frame):
    for words in WESTERN + OTHER:
        for encoding in UNICODE:
            assert decode((frame % words).encode(encoding), "f") == (frame % words, ()), encoding
    for words in WESTERN:
        text, (note,) = decode((frame % words).encode("cp1252"), "f")
        assert (text, note[:16]) == (frame % words, "f is not Unicode")


def test_an_empty_file_is_empty_text():
    assert decode(b"", "f") == ("", ())


def test_one_accent_far_down_a_long_file_is_found():
    text = "question\n" + "How long is the warranty?\n" * 5000 + "Café?\n"
    assert decode(text.encode("cp1252"), "f") == (text, (NOTE,))


def test_a_file_that_speaks_of_an_encoding_is_not_taken_at_its_word():
    text = "question\nWhat does charset=cp1252 do to café?\n"
    assert decode(text.encode(), "f") == (text, ())


@pytest.mark.parametrize(
    ("words", "encoding", "name"),
    [
        ("Ile kosztuje żółta łódź?", "cp1250", "Windows-1250"),
        ("Сколько это стоит?", "cp1251", "Windows-1251"),
        ("Πόσο διαρκεί η εγγύηση;", "iso8859-7", "ISO-8859-7"),
        ("Kargo ücreti ne kadar? Değişim süresi kaç gün?", "cp1254", "Windows-1254"),
        ("保証期間はどのくらいですか", "cp932", "CP932"),
        ("保修期是多长时间？", "gb18030", "GB18030"),
    ],
)
def test_other_code_pages_are_read_and_named(words, encoding, name):
    text = f"question\n{words}\n"
    assert decode(text.encode(encoding), "f") == (text, (NOTE.replace("Windows-1252", name),))


@pytest.mark.parametrize("data", [TEXT.encode("utf-16")[:-1], b"\x89PNG\r\n\x1a\n\0\0\0", bytes(range(32))])
def test_bytes_that_are_no_text_are_refused(data):
    with pytest.raises(RagateError, match="f: is not text in a known encoding; save it as UTF-8"):
        decode(data, "f")


def test_a_markdown_fence_goes_and_line_numbers_stay():
    assert decode(b"```yaml\nname: a\n```\n", "f").text == "\nname: a\n"


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "Cases.jsonl").touch()
    with pytest.raises(RagateError, match=r"no such file; did you mean Cases\.jsonl"):
        read_bytes(tmp_path / "case.jsonl", "case.jsonl")


def test_a_folder_and_a_pipe_are_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(RagateError, match="is a folder"):
        read_bytes(tmp_path, "f")
    with pytest.raises(RagateError, match="pipe"):
        read_bytes(tmp_path / "pipe", "f")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(RagateError, match="limit of 200 MB"):
        read_bytes(tmp_path / "huge", "f")


def test_an_lfs_pointer_is_named(tmp_path):
    (tmp_path / "f").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n")
    with pytest.raises(RagateError, match="git lfs pull"):
        read_bytes(tmp_path / "f", "f")


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters() | st.sampled_from("\x00\ud83d\ude00")))
def test_clean_text_can_be_written(text):
    cleaned = clean(text)
    assert "\x00" not in cleaned
    assert json.loads(json.dumps(cleaned, ensure_ascii=False).encode()) == cleaned == clean(cleaned)


def test_clean_joins_a_whole_surrogate_pair():
    assert clean("\ud83d\ude00 \ud83d") == "😀 \ufffd"


def test_well_formed_keeps_all_else():
    assert well_formed("\ufeffé\x00 \ude00\ud83d\ud83d\ude00\ud83dx") == "\ufeffé\x00 \ufffd\ufffd😀\ufffdx"
