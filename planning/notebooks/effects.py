"""Ways in which one cell shapes a later one that names alone do not show. They err towards a link."""

import re
from collections.abc import Sequence

from planning.notebooks.dataflow import depends, names

MUTATES = re.compile(
    r"\.(?:append|extend|insert|pop|remove|clear|update|add|sort)\(|\]\s*[-+*/]?=[^=]|\bglobal\b"
)
FUNCTION = re.compile(r"^def (\w+)", re.MULTILINE)
LOOP = re.compile(r"^\s*for ", re.MULTILINE)
CONFIGURES = re.compile(r"\bseed\(|\bset_option\(|\brcParams\b")
WRITES = re.compile(
    r"""['"][wax]b?\+?['"]|\.to_(?:csv|excel|json|pickle|parquet)\(|\.write_(?:text|bytes)\(|\.save\w*\("""
)
FILE_NAME = re.compile(r"""['"]([\w./ -]{1,200}\.\w{1,8})['"]""")


def builds_on(cells: Sequence[str]) -> list[set[int]]:
    """For each cell, the earlier cells that it builds on directly."""
    direct = depends(cells)
    links = [set(each) for each in direct]
    for index, code in enumerate(cells):
        uses = names(code).uses
        # It may change what these cells made: through a function of theirs, or through a loop's variable.
        loops = bool(LOOP.search(code) and MUTATES.search(code))
        touched = {
            earlier
            for earlier in direct[index]
            if loops
            or (uses.intersection(FUNCTION.findall(cells[earlier])) and MUTATES.search(cells[earlier]))
        }
        configured = uses | names(code).defines if CONFIGURES.search(code) else frozenset()
        written = set(FILE_NAME.findall(code)) if WRITES.search(code) else set()
        if touched or configured or written:
            for later in range(index + 1, len(cells)):
                shares = touched & direct[later] or configured & names(cells[later]).uses
                if shares or written.intersection(FILE_NAME.findall(cells[later])):
                    links[later].add(index)
    return links
