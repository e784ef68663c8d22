name: The researcher answers commands only
agent: Researcher
as: owner
steps:
  - say: Good morning!
    expect:
      contains: answers commands only
expect:
  no_tools: [research]
