import os

from hypothesis import example, given
from hypothesis import strategies as st

from common.text import from_printable, printable


@given(st.binary())
@example(rb"a\xe9\x5c")
def test_any_file_name_becomes_one_line_of_utf8_and_comes_back(name):
    text = printable(os.fsdecode(name))
    assert b"\n" not in text.encode("utf-8")
    assert os.fsencode(from_printable(text)) == name
