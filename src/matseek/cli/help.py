"""Arguments in `--help` as the manual writes them: NAME, where Typer has {NAME} and NAME <list[str]>."""

from typing import Any

import typer
from typer.core import TyperCommand


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [piece.replace("{", "").replace("}", "") for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for each in self.get_params(ctx):
            if row := each.get_help_record(ctx):
                if each.param_type_name == "argument":
                    sections["Arguments"].append((row[0].split()[0], row[1]))
                else:
                    sections["Options"].append(row)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def use_plain_help(app: typer.Typer) -> None:
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        if group.typer_instance:
            use_plain_help(group.typer_instance)
