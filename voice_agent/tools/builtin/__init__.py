"""The tools that every agent comes with. Those of a phone call are in worker/phone/call_tools.py.

To add one:

1. Add it to `TOOLS` in a module here. A new module goes into `_KINDS`. Its `Capability`, of policy/channels.py,
   decides which channels can ever have it.
2. If it books, sends or schedules, say so in `_DOES` in language/claims.py. Otherwise the agent takes back its
   true claim to have done that.
3. Run `make docs`.

The trial model has only the tools in conversation/tool_selection.py, so grant yours by name to try it there.
"""

from voice_agent.tools.builtin import (
    basics,
    bookings,
    briefings,
    call_lists,
    contacts,
    delegation,
    document_search,
    documents,
    history,
    improvements,
    manual,
    memories,
    people,
    plans,
    schedules,
    skills,
)

_KINDS = (
    basics,
    memories,
    document_search,
    skills,
    plans,
    documents,
    history,
    improvements,
    manual,
    delegation,
    schedules,
    bookings,
    briefings,
    people,
    contacts,
    call_lists,
)
BUILT_IN = tuple(one for kind in _KINDS for one in kind.TOOLS)
UNRECORDED = frozenset(one.tool.name for one in BUILT_IN if one.tool.unrecorded)
