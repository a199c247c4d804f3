"""What someone does to copied code, so that it looks like their own."""

import ast


def renamed(code, rng):
    """Its variables. A function's arguments keep their names, as its callers need."""
    tree = ast.parse(code)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    own -= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    own -= {node.targets[0].id for node in tree.body if isinstance(node, ast.Assign)}
    new = {name: f"v{rng.randrange(10**6)}_{index}" for index, name in enumerate(sorted(own))}
    for node in names:
        node.id = new.get(node.id, node.id)
    return ast.unparse(tree)


def reformatted(code, rng):
    """With no comments, two spaces to a level, and a line for each argument."""
    lines = []
    for line in ast.unparse(ast.parse(code)).splitlines():
        depth = (len(line) - len(line.lstrip())) // 2
        is_call = " = " in line and "'" not in line and line.endswith(")")
        lines.append(" " * depth + line.lstrip().replace("(", "(\n      " if is_call else "("))
    return "\n\n".join(lines)


def recommented(code, rng):
    lines = ast.unparse(ast.parse(code)).splitlines()
    return "\n".join(f"{line}  # step {rng.randrange(100)}" for line in lines)


def padded(code, rng):
    """With statements that change nothing, and the result passed through two more variables."""
    tree = ast.parse(code)
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        first = next((one.arg for one in function.args.args), "print")
        extras = [f"unused = {rng.randrange(99)}", f"assert {first} is not None", "print(end='')"]
        for extra in [*extras, f"if False:\n    seen = [{first}]"]:
            function.body.insert(rng.randrange(len(function.body)), ast.parse(extra).body[0])
        if isinstance(last := function.body[-1], ast.Return):
            ending = f"result = {ast.unparse(last.value)}\nfinal = result\nreturn final"
            function.body[-1:] = ast.parse(ending).body
    return ast.unparse(tree)


def disguised(code, rng):
    return recommented(renamed(padded(code, rng), rng), rng)


DISGUISES = [renamed, reformatted, recommented, padded, disguised]
