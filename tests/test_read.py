import csv
import gzip
import io
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import Notes, write_lines
from hypothesis import given
from hypothesis import strategies as st

from kgpop import Document, KgpopError, Unreadable
from kgpop.read import Reader, ReadOptions, formats
from kgpop.read.dates import read_date

FIRST = Document("1", "Chile met Peru, twice.", "2025-03-14")
SECOND = Document("2", "Côte d’Ivoire agreed.", "2025-03-15")
ROWS = '1,2025-03-14,"Chile met Peru, twice."\n2,2025-03-15,Côte d’Ivoire agreed.\n'
LINES = "".join(
    json.dumps({"id": int(d.id), "date": d.date, "text": d.text}) + "\n" for d in (FIRST, SECOND)
)


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(Reader(path, ReadOptions(**options)).documents())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,date,text\n" + ROWS),
        ("a.CSV", "\ufeff ID , Date,TEXT\r\n" + ROWS.replace("\n", "\r\n")),
        ("a.csv", "News export\n\n,,\nid,date,text\n\n" + ROWS + ",,\n\n"),
        (
            "a.csv",
            "sep=;\nid;date;text;\n1;14.03.2025;Chile met Peru, twice.;\n2;15/3/25;Côte "
            "d’Ivoire agreed.;\n",
        ),
        (
            "a.tsv",
            "id\tPublication Date\ttext\n1\tMarch 14, 2025\tChile met Peru, "
            "twice.\n2\t15-Mar-25\tCôte d’Ivoire agreed.",
        ),
        ("a.csv.gz", gzip.compress(("id,date,text\n" + ROWS).encode())),
        ("a.jsonl", "\n" + LINES + "\n"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())),
        ("a.json", json.dumps(list(map(json.loads, LINES.splitlines())), indent=1)),
        ("no-suffix", LINES),
        ("no-suffix", json.dumps(list(map(json.loads, LINES.splitlines())), indent=1)),
        ("no-suffix", "News export\nid,date,text\n" + ROWS),
        ("no-suffix", "id,date,text\n" + ROWS),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert read(tmp_path / name, content) == [FIRST, SECOND]


def test_text_is_kept_exactly(tmp_path):
    text = "First line\r\n\r\n🇪🇪 second line\r\n"
    assert read(tmp_path / "a.txt", text, date="12 March 2025") == [
        Document("a.txt", text, "2025-03-12")
    ]


def test_markdown_front_matter_gives_the_facts(tmp_path):
    text = "---\ndate: 2025-03-12\noutlet: Example Wire\n---\n# A title\n\nText."
    assert read(tmp_path / "a.md", text) == [
        Document("a.md", text, "2025-03-12", "A title", None, "Example Wire")
    ]


def test_columns_can_be_chosen(tmp_path):
    found = read(
        tmp_path / "a.csv",
        "n,day,Body\n" + ROWS,
        text_column="body",
        id_column="n",
        date_column="day",
    )
    assert found == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        (
            "a.csv",
            "id,body\n1,x\n",
            {},
            'no column "text"; found: id, body. Choose one with --text-column',
        ),
        ("a.csv", "id,text\n1,x\n", {"date_column": "day"}, 'no column "day"'),
        ("a.jsonl", LINES, {"date_column": "day"}, 'no column "day"'),
        ("a.csv", "id,type,body\n1,text,Peru met Chile.\n2,video,x\n", {}, "found: id, type, body"),
        ("a.csv", "id,text,outlet\n1,On Monday, Peru met Chile.,\n", {}, "4 cells under 3 columns"),
        ("a.csv", "text,Text\na,b\n", {}, "more than one column"),
        ("a.csv", "id,text\n".encode("utf-16"), {}, "--encoding"),
        ("a.txt", "Côte".encode("cp1252"), {}, "line 1 is not UTF-8"),
        ("a.txt", " \n", {}, "empty"),
        ("a.pdf", b"%PDF-1.4", {}, "kgpop reads text"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-12], {}, "ended before"),
    ],
)
def test_an_unreadable_file_names_its_cause(tmp_path, name, content, options, message):
    fault = read(tmp_path / name, content, **options)[-1]
    assert message in fault.error
    assert name in fault.id


@pytest.mark.parametrize(
    ("name", "bad", "message"),
    [
        ("a.jsonl", b'{"text": "cut', "not valid JSON"),
        ("a.jsonl", b"[1, 2]", "not a JSON object"),
        ("a.jsonl", b'{"body": "x"}', 'no column "text"'),
        ("a.jsonl", b'{"text": null}', "not text"),
        ("a.jsonl", b'{"text": "C\xf4te"}', "not UTF-8"),
        ("a.jsonl", b'{"text": "x", "date": "soon"}', "cannot read the date"),
        ("a.jsonl", b'{"a":' * 100_000, "not valid JSON"),
        ("a.csv", b"3,2025-03-14,one, two", "4 cells under 3 columns"),
        ("a.csv", b"3,2025-03-14", "before its text"),
        ("a.csv", b'3,2025-03-14,"never closed', "quotation mark"),
        ("a.csv", b"3,03/04/2025,x", "--date-order"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_one_bad_record_costs_only_itself(tmp_path, name, bad, message):
    top, rest = (b"id,date,text\n", ROWS) if name == "a.csv" else (b"\n", LINES)
    first, second = rest.encode().splitlines(keepends=True)
    before, fault, after = read(tmp_path / name, top + first + bad + b"\n" + second)
    assert (before, after) == (FIRST, SECOND)
    assert fault.id.endswith("line 3")
    assert message in fault.error


def test_unquoted_tsv_may_start_a_cell_with_a_quotation(tmp_path):
    found = read(tmp_path / "a.tsv", 'id\ttext\n1\t"No," she said.\n2\t"Open\n3\tLast\n')
    assert [document.text for document in found] == ['"No," she said.', '"Open', "Last"]


def test_quotes_in_two_rows_of_tsv_do_not_join_them(tmp_path):
    found = read(tmp_path / "a.tsv", 'id\ttext\n1\t"We will fight\n2\tand win"\n')
    assert [document.text for document in found] == ['"We will fight', 'and win"']


def test_a_lone_column_keeps_its_commas(tmp_path):
    found = read(tmp_path / "a.csv", 'text\nPeru won, Chile said.\n"No, it lost."\n')
    assert [document.text for document in found] == ["Peru won, Chile said.", "No, it lost."]


def test_front_matter_need_not_be_valid_yaml(tmp_path):
    (found,) = read(
        tmp_path / "a.md",
        "--- \ntitle: Peru: a report\ncreated: '2025-03-12'\n---\nText.",
        date_column="created",
    )
    assert (found.title, found.date) == ("Peru: a report", "2025-03-12")


def test_other_encodings_on_request(tmp_path):
    assert read(
        tmp_path / "a.csv", ("id,date,text\n" + ROWS).encode("cp1252"), encoding="cp1252"
    ) == [FIRST, SECOND]


def test_half_an_emoji_keeps_its_place(tmp_path):
    assert read(tmp_path / "a.jsonl", '{"text": "a\\ud83db"}')[0].text == "a\ufffdb"


def test_an_overlong_text_is_refused_not_cut(tmp_path):
    assert "longer than" in read(tmp_path / "a.txt", "x" * (formats.MAX_CHARACTERS + 1))[0].error


def test_folders_and_globs(tmp_path):

    (tmp_path / "deep").mkdir()
    for name in ("b.txt", "deep/a.txt", "photo.png", ".hidden.txt"):
        (tmp_path / name).write_text("Words.")
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    notes = Notes()
    assert [d.id for d in Reader(tmp_path, None, notes).documents()] == ["b.txt", "deep/a.txt"]
    assert "photo.png" in notes.notes[0]
    assert [d.id for d in Reader([f"{tmp_path}/*.txt", f"{tmp_path}/d*/*.txt"]).documents()] == [
        "b.txt",
        "deep/a.txt",
    ]
    with pytest.raises(KgpopError, match="no such file"):
        Reader([tmp_path / "b.txt", tmp_path / "missing.txt"])


def test_reading_is_lazy(tmp_path):
    reader = Reader(write_lines(tmp_path / "a.jsonl", [{"text": "x" * 100}] * 10_000))
    documents = reader.documents()
    next(documents)
    assert reader.fraction < 0.1


def test_objects_are_read_like_records():
    given = [
        FIRST,
        {"text": "x", "date": "4 May 2020", "title": float("nan"), 7: "y"},
        replace(FIRST, date="soon"),
    ]
    first, second, third = Reader(given).documents()
    assert (first, second) == (FIRST, Document("2", "x", "2020-05-04"))
    assert isinstance(third, Unreadable)


@pytest.mark.parametrize(
    ("written", "order", "date"),
    [
        ("2025-03-12T23:30:00-05:00", None, "2025-03-12"),
        ("Wed, 12 Mar 2025 09:00:00 GMT", None, "2025-03-12"),
        ("2025/03/04", "dmy", "2025-03-04"),
        ("20250312", None, "2025-03-12"),
        ("1741780800", None, "2025-03-12"),
        ("03/04/2025", "dmy", "2025-04-03"),
        ("03/04/2025 10:30", "mdy", "2025-03-04"),
        ("3/13/99", None, "1999-03-13"),
        ("March 2025", None, "2025-03"),
        ("2025", None, "2025"),
        ("N/A", None, None),
    ],
)
def test_publication_dates(written, order, date):
    assert read_date(written, order) == date


@pytest.mark.parametrize("written", ["12 March", "2025-02-30", "45728", "Monday", "03.04.25"])
def test_a_publication_date_is_never_guessed(written):
    with pytest.raises(KgpopError):
        read_date(written)


@given(
    st.lists(st.text(st.sampled_from('ab,;"\t\n é'), min_size=1).filter(str.strip), min_size=1),
    st.sampled_from(",;\t"),
)
def test_whatever_csv_writes_is_read_back(texts, delimiter):
    # In TSV, lines that each look like a whole row are taken for rows.
    texts = [text.replace("\t", " ") if delimiter == "\t" else text for text in texts]
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(
        [("id", "text"), *enumerate(texts)]
    )
    with tempfile.TemporaryDirectory() as folder:
        assert [d.text for d in read(Path(folder, "a.csv"), table.getvalue())] == texts
