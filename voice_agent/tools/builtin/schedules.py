from voice_agent.tools.tool import BuiltIn

TOOLS: tuple[BuiltIn, ...] = ()
