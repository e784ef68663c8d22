import pytest

from policy.errors import InvalidInputError
from telephony.contact_files import Card, Contents, read

ONE, TWO, THREE = "+12025550101", "+12025550102", "+12025550103"
# From the range that the German regulator keeps for films.
BERLIN = "+493023125101"


def vcard(*lines: str, version: str = "3.0") -> str:
    return "\n".join(["BEGIN:VCARD", f"VERSION:{version}", *lines, "END:VCARD", ""])


def book(text: str, region: str | None = None) -> dict[str, tuple[str, ...]]:
    contents = read(text, region)
    assert contents.problems == []
    return {card.name: card.numbers for card in contents.cards}


def test_an_android_card_is_decoded_from_quoted_printable() -> None:
    name = "FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=4A=C3=BC=72= \n=67=65=6E"
    assert book(vcard(name, f"TEL;CELL:{ONE}", f"TEL;WORK;FAX:{TWO}", version="2.1")) == {"Jürgen": (ONE,)}


def test_an_iphone_card_keeps_its_grouped_numbers_despite_a_damaged_photo() -> None:
    text = vcard(
        r"FN:Lovelace\, Ada",
        "PHOTO;ENCODING=b;TYPE=JPEG:/9j/4AAQ\n SkZJR",
        "item1.TEL;type=pref:+1 (202) 555-0101",
        f"item2.TEL:{TWO}",
        "item2.X-ABLabel:Fax",
        f"TEL;type=CELL;type=VOICE:{ONE}",
    )
    assert read(text, None) == Contents([Card(1, "Lovelace, Ada", (ONE,))], [], 0, [])


def test_a_tel_uri_loses_its_extension_and_takes_its_context() -> None:
    uris = 'TEL;VALUE=uri;TYPE="voice,fax":tel:+1-202-555-0101;ext=5', "TEL:tel:555-0102;phone-context=+1-202"
    assert book(vcard("FN:Ada", *uris, version="4.0")) == {"Ada": (ONE, TWO)}


@pytest.mark.parametrize(
    ("line", "name"), [("N:Lovelace;Ada;;;", "Ada Lovelace"), ("ORG:Engines;", "Engines"), ("N:;;;;", ONE)]
)
def test_a_card_without_a_full_name_takes_the_next_best(line: str, name: str) -> None:
    assert book(vcard("FN:", line, f"TEL:{ONE}")) == {name: (ONE,)}


def test_a_broken_card_is_reported_and_loses_no_other() -> None:
    broken = f"BEGIN:VCARD\nFN:Bob\nTEL {THREE}\n"
    contents = read(
        vcard("FN:Ada", f"TEL:{ONE}") + broken + vcard("FN:Cy", f"TEL:{TWO}") + vcard("FN:Di"), None
    )
    assert contents.cards == [Card(1, "Ada", (ONE,)), Card(9, "Cy", (TWO,))]
    assert [problem.line for problem in contents.problems] == [6, 8]
    assert contents.without_number == 1


def test_cards_that_were_joined_without_a_line_end_stay_apart() -> None:
    text = vcard("FN:Ada", f"TEL:{ONE}").strip() + vcard("FN:Bob", f"TEL:{TWO}")
    assert book(text) == {"Ada": (ONE,), "Bob": (TWO,)}


@pytest.mark.parametrize(
    "text",
    [
        "Name,Given Name,Family Name,Phone 1 - Type,Phone 1 - Value,Phone 2 - Type,Phone 2 - Value\n"
        f"Ada Lovelace,Ada,Lovelace,Mobile,{ONE} ::: {TWO},Work Fax,{THREE}",
        "First Name,Last Name,Phonetic First Name,Organization Name,Phone 1 - Label,Phone 1 - Value\n"
        f"Ada,Lovelace,Ayda,Engines,Mobile,{ONE} ::: {TWO}",
        '"First Name","Last Name","Notes","Business Fax","Home Phone","Mobile Phone"\n'
        f'"Ada","Lovelace","one\nBEGIN:VCARD","{THREE}","{ONE}","{TWO}"',
        f"sep=;\nNr.;Name;Vorname;Telefon privat;Handy;Telefax\n1;Lovelace;Ada;{ONE};{TWO};{THREE}",
        f"Phone list\n\n,,\nNAME,PHONE_NUMBER,Work\n,,\nAda Lovelace,{ONE},{TWO}\nNAME,PHONE_NUMBER,Work\n",
        f"name\ttel\nAda Lovelace\t{ONE}, {TWO}",
        f"Name | Number\nAda Lovelace | {ONE} / {TWO}",
        f"Name,Phone\nAda Lovelace,{ONE},{TWO}",
        "Name,Country code,Area code,Phone\nAda Lovelace,1,202,555-0101; 555-0102",
        f"Ada Lovelace,{ONE}; {TWO}",
        f"```csv\nName,Phone\nAda\0Lovelace,{ONE}; {TWO}\n```",
        f"Ada;Lovelace;10.12.1985;{ONE};{TWO}",
        f"{ONE},{TWO},ada@example.com,Ada Lovelace",
    ],
)
def test_every_kind_of_sheet_gives_the_same_contact(text: str) -> None:
    assert book(text) == {"Ada Lovelace": (ONE, TWO)}


@pytest.mark.parametrize(
    "cell",
    [
        f"'{ONE}",
        f'="{ONE}"',
        "12025550101.0",
        "2025550101,00",
        "2.025550101E+09",
        f"{ONE} Fax {TWO}",
        "2,025,550,101",
        "(202) 555-0101 ext. 12",
        "202.555.0101x12",
        f"{ONE},,1234#",
        f"Mobile: {ONE}, Fax: {TWO}",
        "\u202a+1\xa0202\u2011555\u20110101\u202c",
    ],
)
def test_a_number_is_read_through_what_surrounds_it(cell: str) -> None:
    assert book(f"Name;Phone\nAda;{cell}", "US") == {"Ada": (ONE,)}


@pytest.mark.parametrize("cell", ["030 / 23125101", "+49 (0)30 23125-101", "0049 30/23125101", "3023125101"])
def test_a_german_number_is_read_as_germans_write_it(cell: str) -> None:
    assert book(f"Name;Telefon\nAda;{cell}", "de") == {"Ada": (BERLIN,)}


@pytest.mark.parametrize(
    ("cell", "region", "said"),
    [
        ("1.2E+10", "US", "spreadsheet"),
        ("4,93023E+11", "DE", "spreadsheet"),
        ("-23125082", "DE", "spreadsheet"),
        ("01.02.2024", "DE", "spreadsheet"),
        ("202-555-0102", None, "--region"),
        ("442079460958", "DE", "lost its plus"),
        ("23125101", "DE", "area code"),
        ("555-0102", "US", "not a whole"),
        ("ask Bob", None, "not a whole"),
    ],
)
def test_a_doubtful_number_is_a_problem_and_the_others_still_count(
    cell: str, region: str | None, said: str
) -> None:
    contents = read(f"Name;Phone;Mobile\n\nAda;{cell};{ONE}", region)
    assert contents.cards == [Card(3, "Ada", (ONE,))]
    [(line, message)] = contents.problems
    assert line == 3
    assert cell in message
    assert said in message


def test_a_second_ending_is_not_joined_to_the_number() -> None:
    contents = read("Name;Telefon\nAda;030 23125101/02", "DE")
    assert contents.cards[0].numbers == (BERLIN,)
    assert "'02'" in contents.problems[0].message


def test_only_an_entry_with_nothing_to_read_counts_as_without_a_number() -> None:
    contents = read(f"Name,Phone\nAda,\nBob,n/a\nCy,12\n,{ONE}\nDi;{TWO}", None)
    assert contents.cards == [Card(5, ONE, (ONE,))]
    assert [problem.line for problem in contents.problems] == [4, 6]
    assert contents.without_number == 2


def test_a_row_of_sums_is_not_a_contact() -> None:
    contents = read("Name,Phone\nAda,2025550101\nTotal,2025550101", "US")
    assert contents.cards == [Card(2, "Ada", (ONE,))]
    assert [problem.line for problem in contents.problems] == [3]


def test_an_open_quote_costs_only_its_own_row() -> None:
    contents = read(f'Name,Phone\n"Ada,{ONE}\nBob,{TWO}\n"Cy",{THREE}', None)
    assert [card.name for card in contents.cards] == ["Bob", "Cy"]
    assert [problem.line for problem in contents.problems] == [2]


def test_a_bare_list_of_numbers_is_an_address_book() -> None:
    assert book(f"{ONE}\n{TWO}") == book(f"Phone\n{ONE}\n{TWO}") == {ONE: (ONE,), TWO: (TWO,)}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("PK\x03\x04\x14\0", "as CSV"),
        ("\n", "empty"),
        ("\x89PNG\n\0\0\0\nIHDR", "not text"),
        (f'[{{"phone": "{ONE}"}}]', "JSON"),
        ("Name,Email\nAda,ada@example.com", "no column of telephone numbers"),
        ("Dear Ada,\nplease phone me.", "no column of telephone numbers"),
    ],
)
def test_another_kind_of_file_is_refused_with_a_remedy(text: str, said: str) -> None:
    with pytest.raises(InvalidInputError, match=said) as raised:
        read(text, None)
    assert raised.value.remedy


def test_an_unknown_region_is_refused_once_and_not_on_every_row() -> None:
    with pytest.raises(InvalidInputError, match="--region"):
        read(f"Ada,{ONE}", "UK")
