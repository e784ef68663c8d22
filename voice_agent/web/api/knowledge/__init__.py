"""The routes behind the console's Knowledge."""

from voice_agent.web.api.knowledge import (
    answers,
    consolidation,
    forgetting,
    imports,
    improvements,
    memories,
    memory_files,
    plans,
    recall,
    reference_documents,
    skill_files,
    skill_rules,
    skills,
)

# `memories/export` has to come before `memories/{memory_id}`.
_RESOURCES = (
    memory_files,
    memories,
    reference_documents,
    recall,
    forgetting,
    imports,
    answers,
    skills,
    skill_files,
    skill_rules,
    plans,
    improvements,
    consolidation,
)
routes = [route for resource in _RESOURCES for route in resource.routes]
