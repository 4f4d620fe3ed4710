"""Fails if sibling modules of a crate import one another in a circle. Given crate folders, it prints their order too.

An import is a `use` or a path in the code. It points at the module that defines the item, however that is re-exported.
A folder counts as one module among its siblings. A module and its children are one whole, and may use each other's items.
Tests are left out.
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

Name = tuple[str, ...]
# Which of a folder's modules imports which, with one such import as an example.
Graph = dict[str, dict[str, str]]

# The one import that may point up. A shard is a codec that holds chains, so the codec traits name chains, and a chain
# holds codecs.
ALLOWED = {"crates/core/src": ("codec", "chain")}

COMMENT_OR_LITERAL = re.compile(r'//[^\n]*|r(#+)".*?"\1|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])\'', re.DOTALL)
TEST_MODULE = re.compile(r"^#\[cfg\((?:all\()?test\b.*\n(?:pub\S* )?mod \w+(?:;| \{(?s:.*?)^\})", re.MULTILINE)
CHILD = re.compile(r'^(?:#\[path = "(.*)"\]\n)?(?:pub\S* )?mod (\w+);', re.MULTILINE)
PUBLIC = re.compile(r"^pub\S* (?!use )(?:const fn|\w+) (\w+)", re.MULTILINE)
USE = re.compile(r"\buse ([^;<]+);")


def imports(source: str) -> Iterator[tuple[str, Name]]:
    """The name that each `use` binds, and its path."""
    for tree in USE.findall(source):
        while group := re.search(r"((?:\w+::)*)\{([^{}]*)\}", tree):
            items = ",".join(group[1] + item.strip() for item in group[2].split(",") if item.strip())
            tree = tree[: group.start()] + items + tree[group.end() :]
        for item in tree.split(","):
            text, _, alias = item.removeprefix("$").partition(" as ")
            path = tuple(text.removesuffix("::self").split("::"))
            yield alias or path[-1], path


class Crate:
    def __init__(self, folder: Path) -> None:
        self.sources: dict[Name, str] = {}
        root = folder / "src" / "lib.rs"
        self.read((), root if root.exists() else root.with_name("main.rs"), root.parent)
        self.imported: dict[Name, dict[str, Name]] = {}
        # Children come first, so that a parent's `use child::*` finds their names.
        for module, source in sorted(self.sources.items(), reverse=True):
            names = dict(imports(source))
            for child in (path[0] for name, path in imports(source) if name == "*" and (*module, path[0]) in self.sources):
                inside = (*module, child)
                names |= {name: (child, name) for name in [*PUBLIC.findall(self.sources[inside]), *self.imported[inside]]}
            own = PUBLIC.findall(source)
            self.imported[module] = {name: path for name, path in names.items() if name not in own and name != path[0]}

    def read(self, module: Name, file: Path, folder: Path) -> None:
        """Adds `file` and the modules that it declares, which are in `folder`."""
        text = TEST_MODULE.sub("", file.read_text())
        # A module may have a file for each architecture.
        self.sources[module] = self.sources.get(module, "") + COMMENT_OR_LITERAL.sub("", text)
        for path, child in CHILD.findall(text):
            flat = file.parent / path if path else folder / f"{child}.rs"
            self.read((*module, child), flat if flat.exists() else folder / child / "mod.rs", folder / child)

    def home(self, module: Name, path: Name) -> Name | None:
        """The module that defines what `path` means in `module`, or None if that is in another crate."""
        for index, part in enumerate(path):
            if part == "crate":
                module = ()
            elif part == "super":
                module = module[:-1]
            elif (*module, part) in self.sources:
                module = (*module, part)
            elif part in self.imported[module]:
                return self.home(module, self.imported[module][part] + path[index + 1 :])
            elif part != "self":
                return module if index else None
        return module

    def graphs(self) -> dict[Name, Graph]:
        graphs: dict[Name, Graph] = defaultdict(lambda: defaultdict(dict))
        for module, source in self.sources.items():
            in_code = [tuple(path.split("::")) for path in re.findall(r"\b\w+(?:::\w+)+", USE.sub("", source))]
            for path in [*(path for _, path in imports(source)), *in_code]:
                for depth, (user, used) in enumerate(zip(module, self.home(module, path) or (), strict=False)):
                    if user != used:
                        graphs[module[:depth]][user].setdefault(used, f"{'::'.join(module)} uses {'::'.join(path)}")
                        break
        return graphs


def layers(graph: Graph) -> list[str]:
    """The modules from the top down. Those of one layer import only from later ones."""
    sorter, found = TopologicalSorter(graph), []
    sorter.prepare()
    while ready := sorter.get_ready():
        found.append(", ".join(sorted(ready)))
        sorter.done(*ready)
    return found[::-1]


def main() -> int:
    manifests = subprocess.check_output(["git", "ls-files", "crates/*/Cargo.toml"], text=True).split()
    circles = 0
    for folder in [Path(folder) for folder in sys.argv[1:]] or [Path(manifest).parent for manifest in manifests]:
        for module, graph in sorted(Crate(folder).graphs().items()):
            place = folder.joinpath("src", *module)
            if allowed := ALLOWED.get(place.as_posix()):
                del graph[allowed[0]][allowed[1]]
            try:
                order = layers(graph)
                if sys.argv[1:]:
                    print(f"{place}: {' > '.join(order)}")
            except CycleError as error:
                circles += 1
                circle = error.args[1][::-1]
                print(f"{place}: a circle: {' -> '.join(circle)}")
                print(*(f"    {graph[user][used]}" for user, used in pairwise(circle)), sep="\n")
    return int(circles > 0)


if __name__ == "__main__":
    sys.exit(main())
