"""Compares the type stubs with the typelib and the override."""

import ast
import inspect

from gi.module import get_introspection_module
from support import HERE, Cumem, TestCase

STUBS = next(path for path in (HERE / "Cumem.pyi", HERE.parents[1] / "cumem/python/Cumem.pyi") if path.exists())

# What Python and PyGObject put into a class on their own.
AUTOMATIC = {"__module__", "__doc__", "__info__", "__gtype__", "__dict__", "__weakref__", "__gsignals__"}

TREE = ast.parse(STUBS.read_text())

# Base classes that exist only in the stubs, for members that several classes share.
SHARED = {node.name: node for node in TREE.body if isinstance(node, ast.ClassDef) and node.name.startswith("_")}


def list_definitions(node):
    definitions = {}
    for base in SHARED.keys() & map(ast.unparse, getattr(node, "bases", [])):
        definitions |= list_definitions(SHARED[base])
    for child in node.body:
        if isinstance(child, ast.ClassDef | ast.FunctionDef):
            definitions[child.name] = child
        elif isinstance(child, ast.AnnAssign | ast.Assign):
            definitions[(child.target if isinstance(child, ast.AnnAssign) else child.targets[0]).id] = child
    return {name: child for name, child in definitions.items() if name.startswith("__") or not name.startswith("_")}


def is_introspected(function):
    return hasattr(function, "get_arguments")


def list_introspected_parameters(info):
    """Return the arguments that a caller passes: not outputs, lengths, user data or destroy functions."""
    arguments = info.get_arguments()
    hidden = set()
    for argument in arguments:
        type_info = argument.get_type_info() if hasattr(argument, "get_type_info") else argument.get_type()
        length = "get_array_length_index" if hasattr(type_info, "get_array_length_index") else "get_array_length"
        hidden.add(getattr(type_info, length)())
    return [
        argument.get_name()
        for index, argument in enumerate(arguments)
        if argument.get_direction() == 0 and index not in hidden and argument.get_name() not in ("user_data", "destroy")
    ]


def list_parameters(function):
    if is_introspected(function):
        return list_introspected_parameters(function)
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.name != "self" and each.kind < each.VAR_POSITIONAL]


class Stubs(TestCase):
    maxDiff = None

    def setUp(self):
        self.stubs = list_definitions(TREE)
        self.classes = {name: node for name, node in self.stubs.items() if isinstance(node, ast.ClassDef)}

    def test_the_namespace(self):
        names = [name for name in dir(get_introspection_module("Cumem")) if not name.startswith("_")]
        self.assertCountEqual(self.stubs, [name for name in names if not name.endswith(("Class", "Interface"))])

    def test_members_and_values(self):
        for name, node in self.classes.items():
            cls, stubs = getattr(Cumem, name), list_definitions(node)
            with self.subTest(name):
                if issubclass(cls, int):
                    values = {key: int(getattr(cls, key)) for key in vars(cls) if key.isupper()}
                    self.assertEqual({key: stub.value.value for key, stub in stubs.items() if key.isupper()}, values)
                    continue
                members = {key for key in vars(cls) if key not in AUTOMATIC}
                members -= {"parent_instance", "__repr__", "__bool__", "_set_from_bytes"}
                members |= {f"do_{vfunc.get_name()}" for vfunc in getattr(cls.__info__, "get_vfuncs", list)()}
                self.assertCountEqual(stubs.keys() - {"Props", "props", "__init__"}, members - {"__init__"})

    def test_properties(self):
        for name, node in self.classes.items():
            if hasattr(getattr(Cumem, name).__info__, "get_properties"):
                stubs = list_definitions(node)
                own = [each.get_name().replace("-", "_") for each in getattr(Cumem, name).__info__.get_properties()]
                self.assertCountEqual(list_definitions(stubs["Props"]) if "Props" in stubs else [], own, name)

    def test_parameters(self):
        owners = [(Cumem, self.stubs), *((getattr(Cumem, k), list_definitions(v)) for k, v in self.classes.items())]
        for owner, stubs in owners:
            for name, stub in stubs.items():
                function = getattr(owner, name, None)
                if isinstance(stub, ast.FunctionDef) and callable(function) and not name.startswith(("__", "do_")):
                    names = [each.arg for each in stub.args.args + stub.args.kwonlyargs]
                    names = [each for each in names if each not in ("self", "cls")]
                    with self.subTest(owner=owner, name=name):
                        self.assertEqual(names, list_parameters(function))

    def test_additions_have_docstrings_and_every_async_call_is_awaitable(self):
        for class_name in self.classes:
            cls = getattr(Cumem, class_name)
            for name in vars(cls) if not issubclass(cls, int) else []:
                function = getattr(cls, name)
                if inspect.isroutine(function) and not is_introspected(function):
                    self.assertTrue(function.__doc__, f"{class_name}.{name}")
                if name.endswith("_async"):
                    self.assertFalse(is_introspected(function), f"{class_name}.{name}")
