"""The tools that every agent comes with."""

from voice_agent.tools.builtin import basics, documents, history, manual, memories, plans, skills

BUILT_IN = tuple(
    one for kind in (basics, memories, skills, plans, documents, history, manual) for one in kind.TOOLS
)
