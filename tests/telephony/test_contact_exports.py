"""The headings of Outlook and of spreadsheets in each language, and numbers that are not the person's own."""

import pytest

from telephony.contact_files import read
from tests.telephony.test_contact_files import ONE, THREE, TWO, book, vcard

# First name, last name, assistant, fax, switchboard, work, mobile.
OUTLOOK = [
    "First Name,Last Name,Assistant's Phone,Business Fax,Company Main Phone,Business Phone,Mobile Phone",
    "Vorname,Nachname,Telefon Assistent,Fax geschäftlich,Telefon Firma,Telefon geschäftlich,Mobiltelefon",
    "Prénom,Nom,Téléphone de l'assistant(e),Télécopie (bureau),Téléphone société,Téléphone (bureau),Tél. mobile",
    "Nombre,Apellidos,Teléfono del ayudante,Otro fax,Número de centralita de la organización,Particular,Teléfono móvil",
    "Nome,Cognome,Telefono assistente,Fax (uff.),Telefono principale società,Ufficio,Cellulare",
    "Nome,Sobrenome,Telefone do assistente,Fax comercial,Telefone principal da empresa,Telefone comercial,Celular",
    "Primeiro nome,Apelido,Telefone do assistente,Fax,Telefone principal da empresa,Telefone da empresa,Telemóvel",
    "Voornaam,Achternaam,Telefoon assistent,Fax op werk,Hoofdtelefoon bedrijf,Telefoon op werk,Mobiele telefoon",
]


@pytest.mark.parametrize("header", OUTLOOK)
def test_outlook_in_each_language_gives_whole_names_and_only_the_persons_own_numbers(header):
    row = "Martina,Martin,202 555 0111,202 555 0112,202 555 0113,202 555 0101,202 555 0102"
    assert book(f"{header}\n{row}\n", "US") == {"Martina Martin": (ONE, TWO)}


@pytest.mark.parametrize(
    ("header", "row", "name"),
    [
        ("Prénom,Nom", "Martin,Martin", "Martin Martin"),
        ("Prénom,Nom", "Léa,Léa Roux", "Léa Roux"),
        ("Nombre,Primer apellido,Segundo apellido", "Ana,García,García", "Ana García García"),
        ("Voornaam,Tussenvoegsel,Achternaam", "Jan,van der,Berg", "Jan van der Berg"),
        ("Nome,Secondo nome,Cognome", "Anna,Maria,Neri", "Anna Maria Neri"),
    ],
)
def test_a_name_is_put_together_from_all_its_columns(header, row, name):
    assert book(f"{header},Tel\n{row},{ONE}\n") == {name: (ONE,)}


def test_a_switchboard_is_the_number_of_a_firm_and_of_a_sheet_that_has_no_other():
    header = "First Name,Company,Company Main Phone,Mobile Phone"
    assert book(f"{header}\n,Acme,{ONE},\nAnn,Acme,{ONE},{TWO}\n") == {"Acme": (ONE,), "Ann": (TWO,)}
    assert book(f"Name,Company phone\nAnn,{ONE}\n") == {"Ann": (ONE,)}


def test_a_number_labelled_as_an_assistants_or_a_switchboard_is_left_out():
    row = f"Ann,Assistant ::: Mobile ::: Company Main,{ONE} ::: {TWO} ::: {THREE}"
    google = f"Name,Phone 1 - Label,Phone 1 - Value\n{row}"
    apple = vcard(
        "FN:Ann",
        f"item1.TEL:{ONE}",
        "item1.X-ABLabel:_$!<AssistantPhone>!$_",
        f"TEL;CELL:{TWO}",
        f"TEL;X-COMPANY-MAIN:{THREE}",
    )
    assert book(google) == book(apple) == {"Ann": (TWO,)}
    assert book(vcard("FN:Acme", "ORG:Acme", f"TEL;X-COMPANY-MAIN:{THREE}")) == {"Acme": (THREE,)}


def test_columns_that_hold_something_and_were_not_read_or_were_guessed_are_named():
    header = "Name,Nazwisko,Empty,Phone,Komórka,Assistant's Phone"
    assert read(f"{header}\nAnn,Nowak,,{ONE},{TWO},{THREE}\n", None).remarks == [
        "These columns were not understood, and are left out: Nazwisko. If one holds names or numbers, "
        "head it Name, First name, Last name or Phone, and import the file again.",
        "These columns are left out, since their numbers are not the person's own: Assistant's Phone.",
        "These columns were not understood, and were taken for numbers by what they hold: Komórka.",
    ]


def test_a_pager_is_not_the_number_that_is_rung_first():
    thunderbird = f"Display Name,Pager Number,Mobile Number\nAnn,{ONE},{TWO}\n"
    card = vcard("FN:Ann", f"TEL;TYPE=PAGER:{ONE}", f"TEL;TYPE=CELL:{TWO}")

    assert book(thunderbird) == book(card) == {"Ann": (TWO, ONE)}
    assert read(thunderbird, None).remarks == []
