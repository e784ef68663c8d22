"""PDFs as Chromium prints them."""

import base64
import io
import os
import shutil

import pytest
from PIL import Image
from playwright.async_api import async_playwright

from policy.errors import InvalidInputError
from tests.rig.browsers import CHROMIUM_FLAGS
from tests.rig.document_files import read, texts
from tests.rig.fixtures import run

pytestmark = pytest.mark.slow

WORDY = "With a wash, a head massage and advice on how to care for it at home afterwards"
ROWS = [
    (f"Treatment {n}", WORDY if n % 4 == 1 else "Quick", f"{15 + n} min", f"£{20 + n}.50") for n in range(60)
]
STYLES = {
    "ruled": "table{border-collapse:collapse} td,th{border:1px solid;padding:4px}",
    "plain": "",
    "striped": "table{border-collapse:collapse} tr:nth-child(even){background:#ddd} td{padding:6px;vertical-align:top}",
    "underlined": "table{border-collapse:collapse} td,th{border-bottom:1px solid;padding:8px;text-align:left}"
    "td:last-child,th:last-child{text-align:right} thead{display:table-row-group}",
}
PROSE = [
    f"Rule {n} says that guests who arrive late are asked to ring the bell by the side door and wait for the porter."
    for n in range(70)
]


def price_list(style):
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in ROWS)
    return (
        f"<style>table{{width:100%}} tr{{break-inside:avoid}} td:nth-child(2){{width:40%}} {style}</style>"
        "<h1>Prices</h1>"
        f"<table><thead><tr><th>Service<th>What you get<th>Time<th>Price<tbody>{body}</table><p>All prices include VAT."
    )


def picture():
    Image.effect_noise((60, 80), 50).save(file := io.BytesIO(), "png")
    data = base64.b64encode(file.getvalue()).decode()
    return f"<img style='display:block;width:100%;height:95vh' src='data:image/png;base64,{data}'>"


def menu(title, prices):
    dishes = (
        f"<p><b>{title} {n}</b><span style='float:right'>£{n}</span><br><i>With herbs of bed {n}</i>"
        for n in prices
    )
    return f"<div style='break-inside:avoid'><h2>{title}s</h2>{''.join(dishes)}</div>"


@pytest.fixture(scope="module")
def printed():
    pages = {name: price_list(style) for name, style in STYLES.items()} | {
        "columns": f"<h1>House rules</h1><div style='columns:2;text-align:justify'><p>{'<p>'.join(PROSE)}</div>",
        "menu": f"<div style='columns:2;gap:4em'>{menu('Soup', range(4, 8))}{menu('Pie', range(11, 15))}</div>",
        "offer": "<p>A service costs <s>£110</s> £95, and a <u>check</u> £9<sup>99</sup>."
        "<p><s>Ask for our offers.</s><table cellpadding=8><tr><th>Job<th>Bike<th>Tandem<tr><td>Tyre<td>£12<td>£18"
        "<tr style='text-decoration:line-through'><td>Paint<td>£70<td>£90"
        "<tr><td>Chain<td><s>£20</s> £15<td><s>£30</s><tr><td>Wash<td>£5<td>£7<sup>50</sup></table>",
        "scan": picture(),
        "partly": f"<p style='break-after:page'>{PROSE[0]}</p>{picture()}",
    }
    margins = {
        "header_template": "<div style='font-size:9px;margin:auto'>Bo's Salon, 1 Mill Lane</div>",
        "footer_template": "<div style='font-size:9px;margin:auto'>Page <span class=pageNumber></span></div>",
        "margin": dict.fromkeys(("top", "bottom", "left", "right"), "2cm"),
    }

    async def print_all():
        async with async_playwright() as playwright:
            program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
            browser = await playwright.chromium.launch(executable_path=program, args=list(CHROMIUM_FLAGS))
            page, files = await browser.new_page(), {}
            for name, html in pages.items():
                await page.set_content(html)
                framed = name in (*STYLES, "columns")
                files[name] = await page.pdf(display_header_footer=framed, print_background=True, **margins)
            await browser.close()
        return files

    return run(print_all())


@pytest.mark.parametrize("style", STYLES)
def test_each_row_keeps_its_cells_and_headings_across_pages_and_a_letterhead_is_read_once(printed, style):
    found = read(printed[style], "prices.pdf")
    rows = ["Service: {}; What you get: {}; Time: {}; Price: {}".format(*row) for row in ROWS]
    assert [one.text for one in found.passages] == [
        *rows,
        "All prices include VAT.",
        "Bo's Salon, 1 Mill Lane",
    ]
    assert (found.title, found.passages[0].place, found.passages[59].topic) == ("Prices", "page 1", "Prices")
    assert found.passages[59].place != "page 1"


def test_two_columns_are_read_one_after_the_other(printed):
    assert " ".join(texts(printed["columns"], "rules.pdf")[:-1]).split() == " ".join(PROSE).split()


def test_two_price_lists_side_by_side_do_not_mix(printed):
    assert [(one.topic, one.text) for one in read(printed["menu"], "menu.pdf").passages] == [
        (f"{dish}s", f"{dish} {n} With herbs of bed {n}: £{n}")
        for dish, prices in (("Soup", range(4, 8)), ("Pie", range(11, 15)))
        for n in prices
    ]


def test_an_old_price_is_left_out_and_raised_cents_are_cents(printed):
    assert texts(printed["offer"], "offer.pdf") == [
        "A service costs £95, and a check £9.99.",
        "Job: Tyre; Bike: £12; Tandem: £18",
        "Job: Chain; Bike: £15",
        "Job: Wash; Bike: £5; Tandem: £7.50",
    ]


def test_a_scan_is_refused_and_scanned_pages_are_left_out_only_if_asked(printed):
    with pytest.raises(InvalidInputError, match=r"is a scan.*OCR"):
        read(printed["scan"], "a.pdf", skip_scans=True)
    with pytest.raises(InvalidInputError, match=r"page 2 is a picture.*--skip-scans"):
        read(printed["partly"], "a.pdf")
    found = read(printed["partly"], "a.pdf", skip_scans=True)
    assert ([one.text for one in found.passages], found.warnings) == (
        PROSE[:1],
        ["Scanned pages are left out: 2."],
    )
