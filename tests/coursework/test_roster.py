import pytest

from cmwidget.coursework.roster import read_roster


@pytest.fixture
def parse_roster(tmp_path):
    def parse_roster(text, column=None, encoding="utf-8"):
        (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
        return read_roster(tmp_path / "roster.csv", column)

    return parse_roster


@pytest.mark.parametrize(
    "text",
    [
        "id\ns001\n007\n",
        "s001\n007",
        "id,name\ns001,Roy, Bob\n007\n",
        "name,id\nAnn,s001,\nBob,007,\n",
        "\ufeffID\r\ns001\r\n\r\n007\r\n\r\n",
        "id\rs001\r007\r",
        'group;Student ID\n"a; b";s001\n;\nc, d; 007 \n',
        "sep=;\ngroup;id\na;s001\nb;007\n",
        'Spring term,,\n\ngroup,student_id,note\n"a, b",s001,"two\nlines"\nc,007,\n',
        '"group"\t"username"\n"a"\t"s001"\n"b"\t"007"\n',
        "id,group\ns001,a\n007,b\nid,group\ns001,a\n",
    ],
)
def test_exported_formats_are_parsed(parse_roster, text):
    assert parse_roster(text) == ["s001", "007"]


def test_column_option_selects_the_id_column(parse_roster):
    assert parse_roster("ID,SIS User ID\n1,s001\n", "sis user id") == ["s001"]


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("id\n007\n7\n", "lines 2 and 3: '007' and '7' are one id"),
        ("id,group\ns001,a\ns001,b\n", "rows differ"),
        ("id,group\ns001,a\n,b\n", "line 3: The student id is empty"),
        ("id\n1.23E+08\n", "scientific notation"),
        ("id\n../s001\n", "not a valid directory name"),
        ("id,username\n1,s001\n", "--column"),
        ("Matrikel\ns001\n", "--column"),
        ("s001,a\ns002,b\n", "--column"),
        ('id,group\ns001,"a\ns002,b\n', "quote"),
        ("name,id\nAnn,101\nRoy, Bob,102\n", "line 3: the row has 3 fields"),
        ("name,id\nRoy, Bob,102\n", "line 2: the row has 3 fields"),
        ("name,id,note\nAnn,101,\nRoy, Bob,102,\n", "line 3: the row has 4 fields"),
        ("name,id,group\nAnn,101,a\n102,b\n", "line 3: the row has 2 fields"),
        ("id\ns001,s002\n", "line 2: the row has 2 fields"),
        ("id\n", "no students"),
        ("", "no column"),
    ],
)
def test_invalid_roster_is_rejected(parse_roster, text, expected_text):
    with pytest.raises(ValueError, match=expected_text):
        parse_roster(text)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_non_utf8_encoding_is_rejected(parse_roster, encoding):
    with pytest.raises(ValueError, match="CSV UTF-8"):
        parse_roster("id,group\ns001,été\n", encoding=encoding)
