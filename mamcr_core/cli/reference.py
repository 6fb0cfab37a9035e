"""Writes docs/options.md from the declarations: `make docs`."""

from mamcr_core.catalogue.command_line import OPTIONS_PAGE
from mamcr_core.cli.parser import flag_form, flag_help
from mamcr_core.options import options_of
from mamcr_core.run.spec import RECORDS


def options_page() -> str:
    lines = [OPTIONS_PAGE]
    for record in RECORDS:
        lines += [f"## {record.__doc__}", "", "| Flag | Keyword | Meaning |", "|---|---|---|"]
        for declared in options_of(record).values():
            flag = f"{declared.flag} {flag_form(declared).get('metavar', '')}".strip()
            lines.append(f"| `{flag}` | `{declared.keyword}` | {flag_help(declared)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(options_page(), end="")
