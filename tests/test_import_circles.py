"""`make lint` finds circles among siblings, but not one between a package's `__init__` and its own modules."""

import graphlib

import grimp


def test_no_module_imports_itself_by_way_of_others():
    graph = grimp.build_graph("voice_agent", "telephony", "knowledge", "policy", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}

    # CycleError names the circle.
    order = list(graphlib.TopologicalSorter(imports).static_order())

    assert order.index("policy.errors") < order.index("voice_agent.cli.main")
