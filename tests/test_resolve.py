from datetime import date

import pytest
from helpers import BATTLE, DATE, DEATHS, EARTHQUAKE, END, LOCATION, START, event, labelled
from hypothesis import given
from hypothesis import strategies as st

from kgpop.gazetteer import countries_by_code, find_names, organisations
from kgpop.ontology import load_ontologies
from kgpop.periods import Period
from kgpop.read import Reader
from kgpop.resolve import resolve
from kgpop.resolve.context import Context
from kgpop.resolve.dates import resolve_date
from kgpop.resolve.numbers import resolve_number

WEDNESDAY = "2025-03-12"


def resolved(text, mention, predicted=True, **facts):
    (read,) = Reader(labelled(text, mention, **facts)).labelled()
    ontologies = load_ontologies(["cameo", "wikidata"])
    return resolve(Context(read.document), read.mentions, ontologies, predicted=predicted)[0].values


@pytest.mark.parametrize(
    ("before", "words", "number"),
    [
        ("", "three", (3, None)),
        ("", "Twenty-five", (25, None)),
        ("", "1.2 million", (1_200_000, None)),
        ("", "51,530", (51_530, None)),
        ("", "6.4", (6.4, None)),
        ("", "two hundred and six", (206, None)),
        ("", "a dozen", (12, None)),
        ("", "half a million", (500_000, None)),
        ("killed at least ", "12", (12, "at least")),
        ("", "at least 12", (12, "at least")),
        ("no more than\n", "9", (9, "at most")),
        ("More than a ", "hundred", (100, "more than")),
        ("nearly ", "300", (300, "about")),
        ("a takeover ", "5", (5, None)),
        ("", "20-30", (20, "at least")),
        ("", "2 to 3 million", (2_000_000, "at least")),
        ("", "20-30,000", (20_000, "at least")),
        ("", "two and a half million", (2_500_000, None)),
        ("not fewer than ", "5", (5, "at least")),
        ("", "100 or more", (100, "at least")),
        ("", "10 soldiers", (10, None)),
        ("", "1,20,000", (120_000, None)),
        ("", "two dozen", (24, None)),
        ("", "two dozens", None),
        ("", "dozens", None),
        ("", "hundreds", None),
        ("", "several", None),
    ],
)
def test_numbers(before, words, number):
    assert resolve_number(words, before) == number


@given(st.integers(0, 10**12))
def test_any_count_in_digits(count):
    assert resolve_number(f"{count:,}") == resolve_number(str(count)) == (count, None)


@pytest.mark.parametrize(
    ("words", "published", "period"),
    [
        ("Monday", WEDNESDAY, "2025-03-10"),
        ("Wednesday", WEDNESDAY, WEDNESDAY),
        ("last Wednesday", WEDNESDAY, "2025-03-05"),
        ("late on Thursday night", WEDNESDAY, "2025-03-06"),
        ("next Monday", WEDNESDAY, "2025-03-17"),
        ("Monday", "2025-01-02", "2024-12-30"),
        ("Dec. 28", "2025-01-03", "2024-12-28"),
        ("29 February", WEDNESDAY, "2024-02-29"),
        ("yesterday afternoon", WEDNESDAY, "2025-03-11"),
        ("last night", WEDNESDAY, "2025-03-11"),
        ("May", WEDNESDAY, "2024-05"),
        ("last March", WEDNESDAY, "2024-03"),
        ("last week", WEDNESDAY, "2025-03-03/2025-03-09"),
        ("over the weekend", WEDNESDAY, "2025-03-08/2025-03-09"),
        ("earlier this month", WEDNESDAY, "2025-03"),
        ("three days ago", WEDNESDAY, "2025-03-09"),
        ("two years ago", WEDNESDAY, "2023"),
        ("Forty years ago today", WEDNESDAY, "1985-03-12"),
        ("9 June last year", WEDNESDAY, "2024-06-09"),
        ("10 to 15 March", WEDNESDAY, "2025-03-10/2025-03-15"),
        ("Sunday and Monday", WEDNESDAY, "2025-03-09/2025-03-10"),
        ("Dec. 30 to Jan. 2", "2025-01-03", "2024-12-30/2025-01-02"),
        ("July 4th, 1976", None, "1976-07-04"),
        ("Friday, 3 May 2019 at 9:30 p.m.", None, "2019-05-03"),
        ("mid-May 2010", None, "2010-05"),
        ("May 3–5, 2019", None, "2019-05-03/2019-05-05"),
        ("between 1939 and 1945", None, "1939/1945"),
        ("1999–00", None, "1999/2000"),
        ("the late 1990s", None, "1990/1999"),
        ("15 March 44 BC", None, "-0043-03-15"),
        ("1 BCE", None, "0000"),
        ("218–201 B.C.", None, "-0217/-0200"),
        ("AD 79", None, "0079"),
        ("5th century BC", None, "-0499/-0400"),
        ("2019-05", None, "2019-05"),
        ("2009-10", None, "2009/2010"),
        ("2025/03/10", None, "2025-03-10"),
        ("Monday at 10.30am", WEDNESDAY, "2025-03-10"),
        ("Tuesday local time", WEDNESDAY, "2025-03-11"),
        ("over the past year", WEDNESDAY, "2024-03-12/2025-03-12"),
        ("the past 24 hours", WEDNESDAY, "2025-03-11/2025-03-12"),
        ("until April 11", WEDNESDAY, "2025-04-11"),
        ("Monday", None, None),
        ("Dec. 28", None, None),
        ("Monday", "2025-03", None),
        ("30 February 2020", None, None),
        ("03/04/2020", None, None),
        ("recently", WEDNESDAY, None),
        ("Ramadan", WEDNESDAY, None),
    ],
)
def test_dates(words, published, period):
    found = resolve_date(words, published)
    assert (found and str(found)) == period


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.integers(0, 300))
def test_a_recent_day_is_found_from_its_name(published, days_before):
    day = date.fromordinal(published.toordinal() - days_before)
    for words in [
        f"{day:%b}. {day.day}",
        f"{day.day} {day:%B}",
        *([f"{day:%A}"] * (days_before < 7)),
    ]:
        assert str(resolve_date(words, published.isoformat())) == day.isoformat()


@given(
    st.lists(
        st.sampled_from(
            [
                "last",
                "next",
                "May",
                "31",
                "0",
                "9999",
                "BC",
                "to",
                "-",
                "years",
                "ago",
                "Monday",
                "century",
                "week",
                "past",
                "10000000",
            ]
        ),
        max_size=5,
    ),
    st.dates(),
)
def test_any_words_give_a_period_that_reads_back_or_none(words, published):
    if period := resolve_date(" ".join(words), published.isoformat()):
        again = Period.parse(str(period))
        assert (again.earliest, again.latest) == (period.earliest, period.latest)


@pytest.mark.parametrize(
    ("text", "code", "trigger", "modality", "day"),
    [
        ("Chile agreed on Monday to meet Peru.", "036", "agreed", "actual", "2025-03-10"),
        ("Chile agreed to meet Peru on Monday.", "036", "agreed", "actual", "2025-03-17"),
        ("Chile may expel the envoy on Monday.", "161", "expel", "possible", "2025-03-17"),
        ("Chile said on Monday it may expel the envoy.", "161", "expel", "possible", "2025-03-10"),
    ],
)
def test_a_weekday_looks_the_way_its_sentence_does(text, code, trigger, modality, day):
    mention = event(f"cameo:{code}", trigger, ("time", "Monday"), modality=modality)
    assert resolved(text, mention, date=WEDNESDAY)[0].value == day


@pytest.mark.parametrize(
    ("text", "start", "end", "days"),
    [
        ("The battle ran from 3 to 5 May 1811.", "3", "5 May 1811", ["1811-05-03", "1811-05-05"]),
        ("The battle ran May 3–5, 1811.", "May 3", "5, 1811", ["1811-05-03", "1811-05-05"]),
        (
            "The battle ran from 30 December to 2 January 1863.",
            "30 December",
            "2 January 1863",
            ["1862-12-30", "1863-01-02"],
        ),
        ("The battle ran from 218 to 201 BC.", "218", "201 BC", ["-0217", "-0200"]),
    ],
)
def test_the_ends_of_a_range_complete_each_other(text, start, end, days):
    found = resolved(text, event(BATTLE, "battle", (START, start), (END, end)), date=WEDNESDAY)
    assert [value.value for value in found] == days


@pytest.mark.parametrize(
    ("text", "words", "period"),
    [
        ("Flights stopped due to a quake on Monday.", "Monday", "2025-03-10"),
        ("Will Smith felt the quake on Monday.", "Monday", "2025-03-10"),
        ("After a quake on March 3, 1500 people fled.", "March 3", "2025-03-03"),
        ("A quake struck on March 3, 1985, killing 177.", "March 3", "1985-03-03"),
        ("A quake struck in May of 2019.", "May", "2019-05"),
        ("A quake struck in March last year.", "March", "2024-03"),
        ("A quake struck at 1430 GMT.", "1430", None),
        ("In 2011, a quake struck on October 16.", "October 16", "2011-10-16"),
        ("It was built in 2017. A quake struck on May 4 of that year.", "May 4", "2017-05-04"),
        ("In 2008 the town grew. On August 12, a quake struck.", "August 12", None),
        ("In 2008 the town grew. On March 3, a quake struck.", "March 3", "2025-03-03"),
        ("In 1990 it was rebuilt after a quake the previous year.", "the previous year", None),
    ],
)
def test_a_date_is_read_in_its_sentence(text, words, period):
    assert (
        resolved(text, event(EARTHQUAKE, "quake", (DATE, words)), date=WEDNESDAY)[0].value == period
    )


def test_a_year_in_the_name_dates_the_day():
    mention = event(EARTHQUAKE, "1960 earthquake", (DATE, "22 May"))
    assert (
        resolved("The 1960 earthquake struck on 22 May.", mention, date=WEDNESDAY)[0].value
        == "1960-05-22"
    )


def test_a_bound_is_read_from_the_words_before_the_span():
    (deaths,) = resolved(
        "The quake killed at\nleast nine.", event(EARTHQUAKE, "quake", (DEATHS, "nine"))
    )
    assert (deaths.value, deaths.bound) == (9, "at least")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Nigerien and Nigerian envoys left Niger for Nigeria", "NER NGA NER NGA"),
        (
            "South Sudan, Sudan, Papua New Guinea, Equatorial Guinea, Guinea-Bissau",
            "SSD SDN PNG GNQ GNB",
        ),
        ("Dominica and the Dominican Republic", "DMA DOM"),
        ("Co\u0302te d’Ivoire, Türkiye, St. Lucia", "CIV TUR LCA"),
        ("The U.S. told us who the WHO chose", "USA INT"),
        ("RUSSIA WARNS POLAND", "RUS POL"),
        ("russia warns poland", "RUS POL"),
        ("They ate turkey off china in Mali", "MLI"),
        ("Congolese police in Brazzaville", "COG COG"),
        ("The United States sanctioned Georgia", "USA GEO"),
        ("Georgia expelled a Russian spy", "GEO RUS"),
        ("Police in Atlanta, Georgia", "USA USA"),
        ("The governor of Georgia", "USA"),
        (
            "Fires in Paris, Texas, in Athens, Georgia, and in London, Ontario",
            "USA USA USA USA CAN CAN",
        ),
        ("Talks in London, Paris and Rome", "GBR FRA ITA"),
        ("Police in Tinyville, Georgia", "USA"),
        ("Police in Zugdidi, Georgia", "GEO GEO"),
        ("India mourns a blast in Hyderabad, Pakistan", "IND PAK PAK"),
        ("Latin America, the Gulf of Guinea and New England", "USA"),
        ("al-Shabaab and the Pakistani Taliban", "SOM PAK"),
    ],
)
def test_names(text, codes):
    assert [name.entry.country for name in find_names(text)] == codes.split()


def test_no_body_shares_a_code_with_a_country():
    codes = [body.code for body in organisations().values() if body.country == "INT"]
    assert len(set(codes) - set(countries_by_code())) == len(codes)


@pytest.mark.parametrize(
    ("words", "guess", "expected"),
    [
        ("Niger", {"country": "NGA"}, ("NER", None, "wd:Q1032", None)),
        ("Israeli", {}, ("ISR", None, "wd:Q801", None)),
        ("Palestinians", {"role": "CVL"}, ("PSE", "CVL", None, None)),
        ("Somali rebels", {"role": "REB"}, ("SOM", "REB", None, None)),
        ("the U.N.", {}, ("INT", "IGO", "wd:Q1065", "United Nations")),
        ("Islamic State fighters", {"country": "INT"}, ("INT", "REB", None, "Islamic State")),
        ("Hezbollah", {"country": "ISR"}, ("LBN", "REB", None, "Hezbollah")),
        ("anti-Russian protesters", {}, (None, None, None, None)),
        ("anti-Taliban fighters", {"country": "AFG"}, ("AFG", None, None, None)),
        ("Vostrania", {}, (None, None, None, None)),
    ],
)
def test_actors(words, guess, expected):
    (actor,) = resolved(
        f"Chile condemned {words}.", event("cameo:111", "condemned", ("patient", words, guess))
    )
    assert (actor.country, actor.role, actor.value, actor.affiliation) == expected


@pytest.mark.parametrize(
    ("opening", "country"),
    [
        ("Crowds filled Accra. ", "GHA"),
        ("ACCRA (EW) - Crowds filled the square. ", "GHA"),
        ("ACCRA (EW) - Crowds filled a square in Togo. ", "TGO"),
        ("Ghana and Togo quarrelled. ", None),
        ("", None),
    ],
)
def test_police_belong_to_the_documents_country_if_it_has_one(opening, country):
    mention = event("cameo:173", "arrested", ("agent", "Police", {"role": "COP", "country": "USA"}))
    assert (
        resolved(opening + "Police arrested ten people on Monday.", mention)[0].country == country
    )


def test_given_labels_are_never_overruled():
    mention = event("cameo:111", "condemned", ("agent", "Georgia", {"country": "USA"}))
    (actor,) = resolved("Georgia condemned the ruling.", mention, predicted=False)
    assert (actor.country, actor.value) == ("USA", None)


def test_countries_as_values_get_their_iri():
    mention = event(EARTHQUAKE, "quake", ("wdt:P17", "Chilean"), (LOCATION, "Talca"))
    country, town = resolved("The Chilean quake hit Talca.", mention)
    assert (country.value, town.value, town.country) == ("wd:Q298", None, "CHL")
