"""Reads from their code which cells need the results of which."""

import ast
import re
import symtable
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

CHANGING_METHODS = re.compile(
    r"append|appendleft|extend|insert|remove|pop|popleft|popitem|clear|sort|reverse|update|setdefault|add"
    r"|discard|\w+_update|fill|resize|fit|fit_transform|fit_predict|partial_fit|set_params|compile|train"
)
PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")
MAGIC = re.compile(
    r"^([ \t]*+)(\w[\w, ]*+= *+)?(?:%time(?:it)? +(?!-)(.*)|(?:%%?[a-z]|!(?!=)|\?).*|[\w.]++\?\?? *)$",
    re.MULTILINE,
)


class Names(NamedTuple):
    defines: frozenset[str]
    changes: frozenset[str]
    uses: frozenset[str]


class _Effects(NamedTuple):
    names: Names
    imports: frozenset[str]
    # Bound in only one branch, so the earlier value may live on.
    conditional: frozenset[str]
    # What the cell's functions and classes read, which is looked up again wherever they are called.
    deferred: dict[str, frozenset[str]]


def names(code: str) -> Names:
    """The global names that a cell binds, changes in place, and reads before it has bound them."""
    return _effects(code).names


def depends(cells: Sequence[str]) -> list[set[int]]:
    """For each cell, the latest earlier definer of each name it uses, and those that changed it since."""
    makers: dict[str, set[int]] = {}
    deferred: dict[str, frozenset[str]] = {}
    modules: set[str] = set()
    needs = []
    for index, code in enumerate(cells):
        effects = _effects(code)
        used = set(effects.names.uses)
        pending = list(used)
        while pending:
            further = deferred.get(pending.pop(), frozenset()) - used
            used |= further
            pending += further
        needs.append({cell for name in used for cell in makers.get(name, ())})
        # `np.append(...)` and `np.sort(...)` change nothing, and a setting is not a result.
        for name in effects.names.changes - modules:
            makers.setdefault(name, set()).add(index)
        for name in effects.names.defines:
            kept = makers.get(name, set()) if name in effects.conditional else set()
            makers[name] = kept | {index}
            deferred[name] = effects.deferred.get(name, frozenset())
        modules = (modules - effects.names.defines) | effects.imports
    return needs


@lru_cache(maxsize=2048)
def _effects(code: str) -> _Effects:
    reader = _Reader()
    try:
        reader.visit(_parse(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _Effects(_guess(code), frozenset(), frozenset(), {})
    late = {name for read in reader.deferred.values() for name in read} - reader.defines
    found = Names(frozenset(reader.defines), frozenset(reader.changes), frozenset(reader.uses | late))
    return _Effects(found, frozenset(reader.imports), found.defines - reader.certain, reader.deferred)


def _parse(code: str) -> ast.Module:
    if code.lstrip().startswith("%%") and not code.lstrip().startswith(PYTHON_CELL_MAGICS):
        return ast.Module([], [])
    try:
        return ast.parse(code.lstrip())
    except SyntaxError:
        plain = code.lstrip().replace("\r\n", "\n")
        return ast.parse(MAGIC.sub(lambda magic: magic[1] + (magic[2] or "") + (magic[3] or "None"), plain))


def _guess(code: str) -> Names:
    """What a cell that cannot be parsed was meant to make, so that the cells that wait for it are known."""
    bound = re.findall(
        r"^(\w++(?:, *+\w++)*+) *=(?!=)|^(?:def|class) +(\w+)|^(?:from \S+ )?import (?:\S+ as )?(\w+)",
        code,
        re.MULTILINE,
    )
    changed = frozenset(re.findall(r"^(\w++)(?:\.\w++)*+(?:\[.*\] *+=(?!=)|\(.*inplace)", code, re.MULTILINE))
    return Names(frozenset(re.findall(r"\w+", " ".join(map("".join, bound)))), changed, changed)


def _globals_read(node: ast.AST) -> frozenset[str]:
    found: set[str] = set()
    scopes = symtable.symtable(ast.unparse(node), "cell", "exec").get_children()
    while scopes:
        scope = scopes.pop()
        found |= {
            each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced()
        }
        scopes += scope.get_children()
    return frozenset(found)


class _Reader(ast.NodeVisitor):
    """Walks a cell in the order in which Python runs it."""

    def __init__(self) -> None:
        self.defines: set[str] = set()
        self.changes: set[str] = set()
        self.uses: set[str] = set()
        self.imports: set[str] = set()
        self.deferred: dict[str, frozenset[str]] = {}
        self.certain: set[str] = set()
        self.local: set[str] = set()

    def read(self, *found: str) -> None:
        for name in set(found) - self.local:
            if name not in self.certain:
                self.uses.add(name)
            self.uses |= self.deferred.get(name, frozenset()) - self.certain

    def bind(self, name: str) -> None:
        if name not in self.local:
            self.defines.add(name)
            self.certain.add(name)

    def change(self, node: ast.expr) -> None:
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        if isinstance(node, ast.Name) and node.id not in self.local | self.certain:
            self.changes.add(node.id)

    def walk(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in filter(None, nodes):
            self.visit(node)

    def visit(self, node: ast.AST) -> None:
        match node:
            case ast.Name(ctx=ast.Store()):
                self.bind(node.id)
            case ast.Name():
                self.read(node.id)
                if isinstance(node.ctx, ast.Del):
                    self.change(node)
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                self.change(node)
                self.generic_visit(node)
            case ast.Assign():
                self.walk([node.value, *node.targets])
            case ast.AnnAssign():
                self.walk([node.annotation, node.value, node.value and node.target])
            case ast.NamedExpr():
                self.walk([node.value, node.target])
            case ast.AugAssign(target=ast.Name(id=name)):
                self.read(name)
                self.walk([node.value, node.target])
            case ast.For() | ast.AsyncFor():
                self.walk([node.iter, node.target, *node.body, *node.orelse])
            case ast.If():
                self.branch(node)
            case ast.alias() if node.name != "*":
                name = node.asname or node.name.partition(".")[0]
                self.bind(name)
                self.imports.add(name)
            case ast.Call(func=ast.Attribute(value=owner, attr=method)):
                if CHANGING_METHODS.fullmatch(method) or any(map(_is_inplace, node.keywords)):
                    self.change(owner)
                self.generic_visit(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.walk([*node.decorator_list, node.args, node.returns])
                self.deferred[node.name] = _globals_read(node)
                self.bind(node.name)
            case ast.ClassDef():
                self.walk([*node.decorator_list, *node.bases, *node.keywords])
                self.deferred[node.name] = _globals_read(node)
                self.bind(node.name)
            case ast.Lambda():
                self.visit(node.args)
                self.read(*_globals_read(node))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                self.comprehend(node.generators, [node.elt])
            case ast.DictComp():
                self.comprehend(node.generators, [node.key, node.value])
            case ast.ExceptHandler(name=str(name)):
                outer, self.local = self.local, self.local | {name}
                self.generic_visit(node)
                self.local = outer
            case (
                ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)) | ast.MatchMapping(rest=str(name))
            ):
                self.generic_visit(node)
                self.bind(name)
            case _:
                self.generic_visit(node)

    def branch(self, node: ast.If) -> None:
        self.visit(node.test)
        before = set(self.certain)
        self.walk(node.body)
        taken, self.certain = self.certain, before
        self.walk(node.orelse)
        self.certain &= taken

    def comprehend(self, generators: list[ast.comprehension], results: list[ast.expr | None]) -> None:
        outer = self.local
        for generator in generators:
            self.visit(generator.iter)
            self.local = self.local | {
                each.id for each in ast.walk(generator.target) if isinstance(each, ast.Name)
            }
            self.walk(generator.ifs)
        self.walk(results)
        self.local = outer


def _is_inplace(keyword: ast.keyword) -> bool:
    return keyword.arg == "inplace" and not (
        isinstance(keyword.value, ast.Constant) and not keyword.value.value
    )
