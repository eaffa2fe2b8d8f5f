import textwrap
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgpop.sentences import flatten, plain, split_sentences
from kgpop.sentences.datelines import dateline_place

PROSE = [
    "On Feb. 4 the U.S. Treasury froze the assets of two banks in Northern Cyprus, Gen. "
    "Okafor said.",
    "Talks with the U.N. Security Council resume at 3 p.m. on March 12.",
    "Prime Minister Ilves of Estonia and President Ruiz of Peru did not comment.",
]


def sentences(text):
    return [plain(sentence.text) for sentence in split_sentences(text)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [40, 47, 53, 60, 66, 72, 80, 1000])
def test_wrapping_and_line_endings_change_nothing(width, ending):
    assert sentences(ending.join(textwrap.wrap(" ".join(PROSE), width))) == PROSE


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n\r\n"])
def test_a_headline_is_not_joined_to_the_lead(gap):
    assert sentences(f"Assets frozen in Cyprus{gap}{PROSE[0]}") == [
        "Assets frozen in Cyprus",
        PROSE[0],
    ]


@pytest.mark.parametrize(
    "time", ["4:17 a.m. Monday", "5 p.m. ET on Monday", "9 a.m. Jan. 4", "2 p.m. Moscow time"]
)
def test_a_clock_time_ends_no_sentence(time):
    assert len(sentences(f"It struck at {time}, killing 12. It was over by 6 p.m. Help came.")) == 3


def test_a_short_year_opens_no_quotation():
    assert len(sentences("War came in the '90s. Peace followed. It was the rebels' doing.")) == 3


def test_a_headline_and_byline_above_a_short_lead():
    lines = [
        "Ghana accuses Togo of backing rebels in the north",
        "By our reporter",
        "The government accused Togo on Monday.",
    ]
    assert sentences("\n".join(lines)) == lines


def test_front_matter_is_not_news():
    assert sentences("---\ntitle: Mali attacks Niger\ntags:\n  - war\n---\nText.") == ["Text."]


def test_short_ragged_lines_are_one_sentence():
    assert sentences("Ghana accused\nTogolese rebels on Friday.") == [
        "Ghana accused Togolese rebels on Friday."
    ]


def test_headlines_one_to_a_line_stay_apart():
    lines = [
        "Chile recalls its envoy from Bolivia over port dispute",
        "Ghana sends aid to Togo after floods",
        "Latvia accuses Belarus of pushing migrants over border",
        "Nepal signs water deal with India",
    ]
    assert sentences("\n".join(lines)) == lines


@pytest.mark.parametrize(
    ("dateline", "place"),
    [
        ("ACCRA, June 3 (Example Wire) - ", "ACCRA"),
        ("SAN JOSE, Costa Rica (EW) — ", "SAN JOSE, Costa Rica"),
        ("OSLO -- ", "OSLO"),
        ("Lima, Peru (EW) - ", "Lima, Peru"),
        ("(EW) - ", None),
        ("NEW DELHI: ", "NEW DELHI"),
        ("ISLAMABAD, Mar 12: ", "ISLAMABAD"),
        ("Nairobi — ", "Nairobi"),
        ("İSTANBUL (EW) - ", "İSTANBUL"),
        ("June 3 (EW) - ", None),
    ],
)
def test_datelines_belong_to_no_sentence(dateline, place):
    assert sentences(dateline + PROSE[2]) == [PROSE[2]]
    assert dateline_place(dateline + PROSE[2]) == place


@pytest.mark.parametrize(
    "text",
    [
        "NATO - which met on Friday - warned Serbia.",
        "US-China talks ended.",
        "EU - China talks ended.",
        "ISIS — Iraq's largest armed group — attacked.",
        "NATO–Russia Council met.",
        "Hezbollah (Lebanon) - Israel's foe - fired.",
        "Beijing: Tariffs must end.",
    ],
)
def test_capitals_before_a_dash_are_not_always_a_dateline(text):
    assert sentences(text) == [text]


def test_markdown_marks_are_not_read():
    text = (
        "# Title\n- **Chile** met [Peru](https://example.org/a_(b).html).\n- Second "
        "item\n---\n> Quoted."
    )
    assert sentences(text) == ["Title", "Chile met Peru .", "Second item", "Quoted."]


@given(
    st.lists(
        st.sampled_from(
            [
                "Aa",
                "b",
                ". ",
                "\n",
                "\r\n",
                " ",
                "👩‍💻",
                "é",
                "e\u0301",
                '"',
                "(",
                "U.S.",
                "\u2028",
                "?",
                "\xa0",
                "。",
            ]
        )
    ).map("".join)
    | st.text()
)
def test_sentences_are_ordered_slices(text):
    found = split_sentences(text)
    assert len(flatten(text)) == len(text)
    assert all(text[s.start : s.end] == s.text for s in found)
    assert all(first.end <= second.start for first, second in pairwise(found))


@given(
    st.lists(
        st.sampled_from(["Word", "word", ". ", "\n", "\r\n\r\n", " ", "🇪🇪", '"', "e\u0301", ", "])
    )
)
def test_no_word_is_lost(pieces):
    text = "".join(pieces)
    assert sum(sentence.text.count("ord") for sentence in split_sentences(text)) == text.count(
        "ord"
    )
