"""All that a role's file imports. These names are public."""

from voice_agent.fleet.role_runtime.base import Event, Role, command
from voice_agent.fleet.role_runtime.errors import RoleError

__all__ = ["Event", "Role", "RoleError", "command"]
