"""The tools that every agent comes with."""

from voice_agent.tools.builtin import (
    basics,
    delegation,
    documents,
    history,
    improvements,
    manual,
    memories,
    plans,
    schedules,
    skills,
)

_KINDS = (basics, memories, skills, plans, documents, history, improvements, manual, delegation, schedules)
BUILT_IN = tuple(one for kind in _KINDS for one in kind.TOOLS)
UNRECORDED = frozenset(one.tool.name for one in BUILT_IN if one.tool.unrecorded)
