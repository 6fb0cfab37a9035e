"""Writes docs/options.md from the declarations: `make docs`."""

from mamcr_core.cli.parser import flag_form, flag_help
from mamcr_core.options import options_of
from mamcr_core.run.spec import RECORDS

OPENING = """\
# Options

Each is a flag of [`mamcr run`](command-line.md) and a keyword of [`audit`](python.md). On the command line, lists are
separated by commas; put a name that holds one in double quotes. An option that cannot take effect is refused.

`make docs` writes this page from the same declarations as `mamcr run --help` and `help(mamcr_core.audit)`.
"""


def options_page() -> str:
    lines = [OPENING]
    for record in RECORDS:
        lines += [f"## {record.__doc__}", "", "| Flag | Keyword | Meaning |", "|---|---|---|"]
        for declared in options_of(record).values():
            flag = f"{declared.flag} {flag_form(declared).get('metavar', '')}".strip()
            lines.append(f"| `{flag}` | `{declared.keyword}` | {flag_help(declared)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(options_page(), end="")
