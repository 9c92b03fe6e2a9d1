"""Both reports in real Chromium, from a phone's width to a printed page's."""

import re
from base64 import b64decode

import pytest

from optteach.plots.charts import Point, curves
from optteach.report.page import Image
from optteach.report.reproduction import reproduce
from optteach.study.analysis import analyse
from optteach.study.records import read
from optteach.study.report import write_report
from optteach.study.simulated import feed
from optteach.study.store import Store

CUT_OFF = """() => [...document.querySelectorAll("th, td")]
    .filter(cell => cell.getBoundingClientRect().right > document.body.getBoundingClientRect().right
        || cell.scrollWidth > cell.clientWidth + 1)
    .map(cell => cell.textContent)"""
PICTURES = """() => Promise.all([...document.images].map(async image => {
    await new Promise(requestAnimationFrame);
    await image.decode();
    const figure = image.closest("figure");
    return {
        source: image.currentSrc,
        width: Math.min(image.width, image.height * image.naturalWidth / image.naturalHeight),
        cut: image.width > figure.clientWidth + 1,
        cue: figure.querySelector(".cue").checkVisibility(),
    };
}))"""


@pytest.fixture(scope="module", params=["study", "reproduce"])
def report(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "reproduce":
        reproduce(folder, quick=True, learners=4)
    else:
        with Store(None, simulated=True, seed=1, noise=0.2, grid=5) as store:
            feed(store, 3)
            write_report(analyse(read(store)), folder / "report.html")
    return (folder / "report.html").as_uri()


def smallest_type(picture):
    """In pixels on the screen."""
    svg = b64decode(picture["source"].split(",")[1]).decode()
    sizes = re.findall(r"font(?:-size)?:[^;\"]*?([\d.]+)px", svg)
    return min(map(float, sizes)) * picture["width"] / float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])


def test_nothing_is_cut_off_or_too_small_to_read(open_page, report):
    page = open_page(report, (report, "data:"))
    assert page.locator("dt").all_inner_texts() == ["2-Rec", "σ (sigma)"]
    # The last two are the widths of A4 inside wide and narrow margins.
    for media, width in *(("screen", w) for w in (320, 390, 480, 560, 640, 768, 1100)), ("print", 600), ("print", 718):
        page.set_viewport_size({"width": width, "height": 700})
        page.emulate_media(media=media)
        pictures = page.evaluate(PICTURES)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(CUT_OFF) == []
        assert len(pictures) >= 5
        for picture in pictures:
            assert picture["cue"] or not picture["cut"]
            assert smallest_type(picture) >= (7 if media == "print" else 9)
        assert media == "screen" or not any(picture["cut"] for picture in pictures)
    page.set_viewport_size({"width": 320, "height": 700})
    page.emulate_media(media="screen")
    heading = page.locator(".columns td").nth(1).evaluate("cell => getComputedStyle(cell, '::before').content")
    assert heading == f'"{page.locator(".columns th").nth(1).text_content()}"'


def test_a_chart_drawn_for_a_phone_thins_its_ticks_and_leaves_the_original():
    image = Image(curves("Growth", "n", "examples", {"one": [Point(2**k, k) for k in range(2, 11)]}, log=True), "")
    narrow, wide = image.narrow().decode(), image.picture.to_bytes("svg").decode()
    assert [f">{size}<" in narrow for size in ("256", "512", "1,024")] == [True, False, True]
    assert ">512<" in wide
