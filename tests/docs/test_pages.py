import dataclasses
import re
from importlib.metadata import version

import pytest
from docs.pages import PAGES, ROOT, tokens

import matseek


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [each.attrs.get("href") or each.attrs.get("src") for each in inline]
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    """As GitHub makes them from headings."""
    parsed = tokens(page)
    headings = [parsed[at + 1].content for at, each in enumerate(parsed) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in links(page):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    assert set(others) <= {ROOT / link.partition("#")[0] for link in links(readme)}


def test_the_python_reference_has_every_public_name_and_field():
    reference = (ROOT / "docs" / "python.md").read_text("utf-8")
    classes = [getattr(matseek, name) for name in matseek.__all__]
    fields = [
        field.name for each in classes if dataclasses.is_dataclass(each) for field in dataclasses.fields(each)
    ]
    assert [name for name in [*matseek.__all__, *fields] if not re.search(rf"[`.]{name}\b", reference)] == []


def test_the_changelog_starts_with_this_version():
    assert re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)[0] == version("matseek")
