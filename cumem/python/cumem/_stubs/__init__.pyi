"""The parts of GLib that appear in the types of Cumem, for type checkers that have no stubs of PyGObject."""
