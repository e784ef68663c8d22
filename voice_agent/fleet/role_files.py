"""What a file of roles/ declares, read from its syntax tree. Nothing in it is run."""

import ast
import hashlib
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from knowledge.fleet.declarations import Command, DeclaredRole
from policy.errors import InvalidInputError
from policy.tools import Risk

_Method = ast.FunctionDef | ast.AsyncFunctionDef
_COMMAND_NAME = re.compile(r"(?!.*__)[A-Za-z][A-Za-z0-9_]{0,63}")
_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "None": "null"}
_TYPES |= {"list": "array", "List": "array", "Sequence": "array", "dict": "object", "Dict": "object"}


class _Unreadable(Exception):
    def __init__(self, node: ast.stmt | ast.expr | ast.arg, cause: str, remedy: str) -> None:
        self.node, self.cause, self.remedy = node, cause, remedy


class RoleFiles:
    def __init__(self, folder: Path, sources: Mapping[str, str]) -> None:
        """`sources` are by module name. The folder is for messages."""
        self._folder = folder
        self._sources = sources
        self._trees = {name: self._parsed(name) for name in sources}

    def role(self, name: str, taken: set[str]) -> DeclaredRole:
        """`taken` are the tool names in use, and gains this role's."""
        if name not in self._trees:
            return DeclaredRole(name=name)
        try:
            return self._role(name, taken)
        except _Unreadable as error:
            module = next((one for one, tree in self._trees.items() if error.node in ast.walk(tree)), name)
            place = f"{self._folder / module}.py:{error.node.lineno}"
            raise InvalidInputError(f"{place}: {error.cause}", error.remedy) from None

    def _parsed(self, name: str) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._sources[name])
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            place = f"{self._folder / name}.py:{getattr(error, 'lineno', None) or 1}"
            cause = getattr(error, "msg", "it cannot be parsed")
            raise InvalidInputError(
                f"{place}: this is not valid Python ({cause}).", "Fix that line."
            ) from None

    def _role(self, name: str, taken: set[str]) -> DeclaredRole:
        tree = self._trees[name]
        lines = [
            line
            for node in tree.body
            if isinstance(node, ast.ClassDef) and (line := self._lineage(name, node))
        ]
        leaves = [line for line in lines if not any(line[-1] in other[:-1] for other in lines)]
        if leaves[1:]:
            raise _Unreadable(
                leaves[1][-1], "this is the file's second role.", "Give each role a file of its own."
            )
        # Of a role that cannot be told, what it would require is still worth saying.
        classes = leaves[0] if leaves else [node for node in tree.body if isinstance(node, ast.ClassDef)]
        requires = _requires([*tree.body, *(statement for one in classes for statement in one.body)])
        if not leaves:
            return DeclaredRole(name=name, requires=requires)
        methods = {node.name: node for one in classes for node in one.body if isinstance(node, _Method)}
        commands = {
            one: command
            for one, node in methods.items()
            if (command := _command(node, _aliases(tree), taken))
        }
        handlers = [node for one, node in methods.items() if one.startswith("on_") and one not in commands]
        for node in handlers:
            if len(node.args.posonlyargs + node.args.args) - len(node.args.defaults) > 2:
                raise _Unreadable(
                    node,
                    f"{node.name} takes too many arguments.",
                    "Write (self, event), and read event.data.",
                )
        return DeclaredRole(
            name=name,
            class_name=classes[-1].name,
            requires=requires,
            commands=list(commands.values()),
            events=[node.name.removeprefix("on_") for node in handlers],
            fingerprint=hashlib.sha256(
                json.dumps([name, *map(ast.dump, [tree, *classes])]).encode()
            ).hexdigest()[:20],
        )

    def _lineage(
        self, module: str, node: ast.ClassDef, below: tuple[ast.ClassDef, ...] = ()
    ) -> list[ast.ClassDef]:
        """Its ancestors in roles/ and then itself; nothing unless one of them derives from Role."""
        line: list[ast.ClassDef] = []
        is_role = False
        for base in reversed(node.bases):
            wanted = _aliases(self._trees[module]).get(_name(base), _name(base))
            is_role |= wanted == "Role"
            for found_in, parent in self._classes_named(wanted, module):
                if parent is not node and parent not in below:
                    above = self._lineage(found_in, parent, (*below, node))
                    is_role |= bool(above)
                    line += above or [parent]
                    break
        return [*line, node] if is_role else []

    def _classes_named(self, name: str, module: str) -> Iterator[tuple[str, ast.ClassDef]]:
        imported = [
            (node.module or "").rpartition(".")[2]
            for node in self._trees[module].body
            if isinstance(node, ast.ImportFrom)
        ]
        for one in (module, *imported, *self._trees):
            for node in self._trees[one].body if one in self._trees else ():
                if isinstance(node, ast.ClassDef) and node.name == name:
                    yield one, node


def literals(sources: Iterable[str]) -> set[object]:
    """The constants and the names of keyword arguments that stand in these files."""
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    constants: set[object] = {node.value for node in nodes if isinstance(node, ast.Constant)}
    return constants | {node.arg for node in nodes if isinstance(node, ast.keyword)}


def _name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]


def _aliases(tree: ast.Module) -> dict[str, str]:
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
    return {alias.asname: alias.name for node in imports for alias in node.names if alias.asname}


def _literal(node: ast.expr, what: str, example: str) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        raise _Unreadable(
            node,
            f"{what} is read without running the file, so it cannot be computed.",
            f"Write it out, as in {example}.",
        ) from None


def _requires(statements: Iterable[ast.stmt]) -> list[str]:
    found: list[str] = []
    example = 'REQUIRES = {"ai.llm"}'
    for statement in statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id="REQUIRES")], value=value)
                | ast.AnnAssign(target=ast.Name(id="REQUIRES"), value=ast.expr() as value)
                | ast.AugAssign(target=ast.Name(id="REQUIRES"), value=value)
            ):
                if isinstance(value, ast.Call) and _name(value.func) in ("frozenset", "set", "tuple", "list"):
                    value = value.args[0] if value.args else ast.List([])
                names = _literal(value, "REQUIRES", example)
                names = [names] if isinstance(names, str) else [] if names == {} else names
                if not isinstance(names, set | list | tuple) or not all(
                    isinstance(one, str) and one.isprintable() for one in names
                ):
                    raise _Unreadable(
                        statement, "REQUIRES must be a set or a list of names.", f"Write {example}."
                    )
                found += names
    return sorted(set(found))


def _command(method: _Method, aliases: Mapping[str, str], taken: set[str]) -> Command | None:
    for mark in method.decorator_list:
        called = _name(mark.func if isinstance(mark, ast.Call) else mark)
        if aliases.get(called, called) == "command":
            break
    else:
        return None
    example = '@command(read_only=True) or @command(risk="medium")'
    options = {
        one.arg: _literal(one.value, "An option of @command", example)
        for one in getattr(mark, "keywords", ())
    }
    read_only = options.pop("read_only", False)
    risk = options.pop("risk", None) or (Risk.LOW if read_only else Risk.HIGH)
    if options or getattr(mark, "args", None) or not isinstance(read_only, bool) or risk not in list(Risk):
        raise _Unreadable(
            mark, "@command takes read_only, and a risk of low, medium or high.", f"Write {example}."
        )
    if method.name in taken or not _COMMAND_NAME.fullmatch(method.name):
        cause = "is another tool's name" if method.name in taken else "cannot be a tool's name"
        raise _Unreadable(
            method, f"{method.name} {cause}.", "Rename it, with ASCII letters, digits and single _."
        )
    taken.add(method.name)
    return Command(
        name=method.name,
        description=ast.get_docstring(method) or method.name.replace("_", " "),
        input_schema=json.dumps(_parameters(method)),
        risk=Risk(risk),
        read_only=read_only,
    )


def _parameters(method: _Method) -> dict[str, Any]:
    given = method.args
    if (
        given.vararg
        or given.kwarg
        or given.posonlyargs[1:]
        or not (positional := given.posonlyargs + given.args)
    ):
        raise _Unreadable(
            method, "a command takes self, and arguments by name.", "Name each one, without * or /."
        )
    required = positional[1 : len(positional) - len(given.defaults)]
    required += [
        one for one, default in zip(given.kwonlyargs, given.kw_defaults, strict=True) if default is None
    ]
    return {
        "type": "object",
        "properties": {one.arg: _schema(one.annotation) for one in positional[1:] + given.kwonlyargs},
        "required": [one.arg for one in required],
        "additionalProperties": False,
    }


def _schema(node: ast.expr | None) -> dict[str, Any]:
    match node:
        case None:
            return {"type": "string"}
        case ast.BinOp(left, ast.BitOr(), right):
            return {
                "anyOf": [one for side in map(_schema, (left, right)) for one in side.get("anyOf", [side])]
            }
        case ast.Subscript(outer, inner):
            kind, parts = _name(outer), inner.elts if isinstance(inner, ast.Tuple) else [inner]
            constants = [part.value for part in parts if isinstance(part, ast.Constant)]
            if kind == "Annotated" and parts:
                return _schema(parts[0]) | {"description": " ".join(map(str, constants))}
            if kind == "Optional":
                return {"anyOf": [_schema(inner), {"type": "null"}]}
            if (
                kind == "Literal"
                and len(constants) == len(parts)
                and {*map(type, constants)} in ({str}, {int})
            ):
                return {"type": _TYPES[type(constants[0]).__name__], "enum": constants}
            if _TYPES.get(kind) == "array":
                return {"type": "array", "items": _schema(inner)}
            if _TYPES.get(kind) == "object":
                return {"type": "object"}
        case _ if _name(node) in _TYPES:
            return {"type": _TYPES[_name(node)]}
    assert node
    raise _Unreadable(
        node,
        f"a model cannot pass {ast.unparse(node)}.",
        'Use str, int, float, bool, list[…], dict, Literal[…], Annotated[…, "description"] or … | None.',
    )
