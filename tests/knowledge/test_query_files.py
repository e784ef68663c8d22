import json

import pytest

from knowledge.files import query_files
from policy.errors import InvalidInputError


def test_a_file_of_conversations_is_read_whole_or_refused_by_its_line():
    row = json.dumps({"turns": [{"role": "agent", "text": "Hi."}, {"role": "user", "text": "Why?"}], "id": 1})

    assert query_files.conversations(f"{row}\r\n\n{row}") == [["Hi.", "Why?"]] * 2
    for bad in ("Why?", '{"turns": []}', '{"turns": [{"role": "user"}]}', "[]", row[:-1] + ",}"):
        with pytest.raises(InvalidInputError, match="Line 2"):
            query_files.conversations(f"{row}\n{bad}")
    with pytest.raises(InvalidInputError, match="no questions"):
        query_files.conversations("[]\n")


@pytest.mark.parametrize(
    "form", ["{0}\n{0}", "```json\n{0}\n{0}\n```", "// Mine\n{0},\n{0},", "[\n{0},\n{0}\n]"]
)
@pytest.mark.parametrize("indent", [None, 2])
def test_a_list_a_fence_and_a_comment_read_like_the_plain_file(form, indent):
    row = json.dumps({"turns": [{"text": "Hi."}, {"text": "Why?"}]}, indent=indent)

    assert query_files.conversations(row) == [["Hi.", "Why?"]]
    assert query_files.conversations(form.format(row)) == [["Hi.", "Why?"]] * 2
