"""Puts the tables that `.ci/run embedded` prints into the docs: write_figures.py LOG.

Each replaces the table with the same heading in docs/embedded-figures.md. The chart and the short table of
docs/embedded.md are then made from that page.
"""

import re
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
TABLE = re.compile(r"^(\| .*\n)\| ---.*\n(?:\|.*\n(?!\| ---))+", re.MULTILINE)
# What firmware mostly wants: to unpack an update, or to pack a log.
DECIDING = ["lz4 block", "zlib, stream", "zstd, stream", "Encode lz4 block", "Encode zlib", "Encode zstd"]
OURS, THEIRS = "#1f6fb2", "#b5b5b5"


def replace_tables(page: Path, tables: str) -> None:
    new = {table[1]: table[0] for table in TABLE.finditer(tables)}
    page.write_text(TABLE.sub(lambda old: new.pop(old[1], old[0]), page.read_text()))
    if new:
        sys.exit(f"{page} has no table with the heading {next(iter(new))}")


def engines(page: Path) -> dict[str, list[list[str]]]:
    """For each job, our cells and then the peer's, from the crate's name on."""
    table = next(table[0] for table in TABLE.finditer(page.read_text()) if table[1].startswith("| Work "))
    jobs: dict[str, list[list[str]]] = {}
    title = ""
    for line in table.splitlines()[2:]:
        first, *cells = (cell.strip() for cell in line.split("|")[1:-1])
        title = first or title
        jobs.setdefault(title, []).append(cells)
    return jobs


def kib(*cells: str) -> float:
    return sum(int(cell.replace(",", "")) for cell in cells) / 1024


def measures(cells: list[str]) -> tuple[float, float, float]:
    """Flash, RAM with the stack, and the instructions on the text."""
    _, flash, ram, stack, instructions, _ = cells
    return kib(flash), kib(ram, stack), float(instructions.split(",")[0])


def short_table(jobs: dict[str, list[list[str]]]) -> str:
    lines = ["| Job | Flash, KiB | RAM and stack, KiB | Instructions a byte | Ratio |", "| --- | ---: | ---: | ---: | ---: |"]
    for title in DECIDING:
        ours = jobs[title][0]
        flash, memory, instructions = measures(ours)
        name = title if title.startswith("Encode") else f"Decode {title}"
        lines.append(f"| {name} | {flash:.1f} | {memory:.1f} | {instructions:.0f} | {ours[-1].split(',')[0]} |")
    return "\n".join(lines) + "\n"


def chart(jobs: dict[str, list[list[str]]]) -> str:
    rows = [[measures(cells) for cells in jobs[title]] for title in DECIDING]
    shapes = ['<rect width="900" height="290" fill="#fff"/>']
    for row, title in enumerate(DECIDING):
        name = title if title.startswith("Encode") else f"Decode {title}"
        shapes.append(f'<text x="10" y="{53 + 40 * row}">{name}</text>')
        shapes.append(f'<text x="10" y="{68 + 40 * row}" fill="#666">beside {jobs[title][1][0]}</text>')
    for column, heading in enumerate(["Flash, KiB", "RAM and stack, KiB", "Instructions for each byte"]):
        left, most = 160 + 245 * column, max(side[column] for sides in rows for side in sides)
        shapes.append(f'<text x="{left}" y="24" font-weight="bold">{heading}</text>')
        for row, sides in enumerate(rows):
            for index, (side, colour) in enumerate(zip(sides, (OURS, THEIRS), strict=True)):
                top, width = 42 + 40 * row + 15 * index, max(1, 190 * side[column] / most)
                shapes.append(f'<rect x="{left}" y="{top}" width="{width:.0f}" height="13" fill="{colour}"/>')
                shapes.append(f'<text x="{left + width + 4:.0f}" y="{top + 11}">{side[column]:.1f}</text>')
    start = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="290" font-family="sans-serif" font-size="12">'
    return "\n".join([start, *shapes, "</svg>\n"])


def main(log: Path) -> None:
    figures = DOCS / "embedded-figures.md"
    replace_tables(figures, "".join(line for line in log.read_text().splitlines(keepends=True) if line.startswith("|")))
    jobs = engines(figures)
    replace_tables(DOCS / "embedded.md", short_table(jobs))
    (DOCS / "embedded.svg").write_text(chart(jobs))


main(Path(sys.argv[1]))
