"""The answers of `matseek search`, as tables or JSON, and on a sheet."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matseek.cli.output import print_json, print_line, print_swatch, print_table, print_warnings, record_of
from matseek.index.results import Match
from matseek.verdict import confidence_text, has_good_match

if TYPE_CHECKING:
    from PIL import Image

    from matseek.library import Library
    from matseek.photos.region import Region
    from matseek.sheet import Sheet


@dataclass
class Answers:
    library: "Library"
    as_json: bool
    sheet: "Sheet | None"
    count: int = 0

    def add(
        self, title: str, question: dict[str, Any], matches: list[Match], picture: "Image.Image | None"
    ) -> None:
        self._print(title, question, matches)
        if self.sheet:
            self.sheet.add(title, picture, matches, self.library.thumbnail)

    def add_region(
        self, photo: str, region: "Region", described: dict[str, Any], matches: list[Match]
    ) -> None:
        title, caption, part = photo, Path(photo).name, described.get("part")
        if "share" in described:
            extent = f"{described['share']:.0%} of the photo"
            title += f", part {part}" if part else ""
            title += ": {}, at {},{}".format(extent, *described["point"])
            caption = f"Part {part}, {extent}" if part else caption
        self._print(title, {"photo": photo, "region": described}, matches)
        if self.sheet:
            self.sheet.add(caption, region, matches, self.library.thumbnail, part=part)

    def _print(self, title: str, question: dict[str, Any], matches: list[Match]) -> None:
        if not self.count:
            print_warnings(self.library.notices())
        if self.as_json:
            print_json(
                question | {"good_match": has_good_match(matches), "matches": [*map(record_of, matches)]}
            )
        else:
            if self.count:
                print_line()
            _print_matches(title, matches)
        self.count += 1


def _print_matches(title: str, matches: list[Match]) -> None:
    print_line(title, bold=True)
    if not matches:
        print_line("No material fits.", fg="yellow")
        return
    if not has_good_match(matches):
        print_line("There is no good match. These are the nearest:", fg="yellow")
    rows = [
        (
            str(rank),
            match.name,
            f"{match.score:.3f}",
            confidence_text(match.confidence),
            match.material_class,
            ("(offline) " if match.offline else "") + str(match.folder or match.link or match.source),
        )
        for rank, match in enumerate(matches, 1)
    ]
    print_table(
        ("#", "Name", "Score", "Confidence", "Class", "Where"), rows, right=("#", "Score", "Confidence")
    )
    if tint := matches[0].tint:
        print_swatch(
            f"For the photo's colour, export with --tint {tint[1:]}", tint
        )  # a shell would drop the #
