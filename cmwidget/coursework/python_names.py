"""Find the names that Python code defines and uses, without running it."""

import ast
from collections.abc import Iterator
from functools import lru_cache


def _walk_module_scope(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _walk_module_scope(child)


def find_assigned_names(code: str) -> set[str]:
    """Return the module-level variables, functions and classes that ``code`` defines."""
    names = set()
    for node in _walk_module_scope(ast.parse(code)):
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
                names.add(name)
    return names


def find_defined_names(code: str) -> set[str]:
    """Return the module-level names that ``code`` assigns or imports."""
    aliases = (node for node in _walk_module_scope(ast.parse(code)) if isinstance(node, ast.alias))
    return find_assigned_names(code) | {x.asname or x.name.partition(".")[0] for x in aliases}


# Cached, because each attempt of each student builds the same hidden tests.
@lru_cache(256)
def find_used_names(code: str) -> frozenset[str]:
    """Return the names that ``code`` reads, in any scope."""
    nodes = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
    return frozenset(node.id for node in nodes if isinstance(node.ctx, ast.Load))
