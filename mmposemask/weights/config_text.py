"""Read the config text inside a checkpoint as data. MMEngine's own parser would run it."""

import ast
from contextlib import suppress
from typing import Any


class _DictCallsToLiterals(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not (isinstance(node.func, ast.Name) and node.func.id == "dict"):
            return node
        if len(node.args) == 1 and not node.keywords:  # how MMEngine prints keys that are numbers
            return node.args[0]
        if node.args or any(keyword.arg is None for keyword in node.keywords):
            return node
        keys: list[ast.expr | None] = [ast.Constant(keyword.arg) for keyword in node.keywords]
        return ast.Dict(keys, [keyword.value for keyword in node.keywords])


def parse_config_text(text: str) -> dict[str, Any]:
    """The top-level assignments whose values are plain data. Anything else is left out."""
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    config = {}
    for statement in statements:
        if isinstance(statement, ast.Assign) and isinstance(name := statement.targets[0], ast.Name):
            with suppress(ValueError, TypeError, RecursionError):
                config[name.id] = ast.literal_eval(_DictCallsToLiterals().visit(statement.value))
    return config
