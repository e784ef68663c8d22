"""Results as JUnit XML: a test case for each scenario."""

import re
from pathlib import PurePath
from xml.etree import ElementTree

from voice_agent.scenarios import report
from voice_agent.scenarios.results import Results, Status

# What XML 1.0 cannot hold, even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml(results: Results) -> bytes:
    totals = {
        "name": "voice-agent test",
        "tests": str(len(results.scenarios)),
        "failures": str(results.counts[Status.FAILED]),
        "errors": str(results.counts[Status.ERROR]),
        "time": f"{sum(one.seconds for one in results.scenarios):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = _add(root, "testsuite", skipped="0", **totals)
    for one in results.scenarios:
        path = PurePath(one.file)
        where = ".".join(part for part in (*path.parent.parts, path.stem) if part.strip("/."))
        case = _add(
            suite, "testcase", name=one.name, classname=where, file=one.file, time=f"{one.seconds:.3f}"
        )
        if one.error:
            _add(case, "error", text=one.error, message=one.error)
            continue
        if failures := [str(check) for check in one.failures]:
            _add(case, "failure", text="\n".join(failures), message=failures[0])
        _add(case, "system-out", text="\n".join(report.conversation(one)))
    ElementTree.indent(root)
    written: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return written + b"\n"


def _add(parent: ElementTree.Element, tag: str, /, text: str = "", **attributes: str) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {name: _safe(value) for name, value in attributes.items()})
    element.text = _safe(text)
    return element


def _safe(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
