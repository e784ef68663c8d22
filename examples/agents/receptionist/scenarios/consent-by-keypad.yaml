name: A caller consents with key 1, and withdraws with the star key
agent: Receptionist
as: caller
line:
  consent: ask
  language: en
greeting:
  contains: May I keep a written record
steps:
  - press: 1
    expect:
      contains: How can I help
  - press: "*"
    expect:
      contains: No record of what is said
expect:
  consent: withdrawn
  end_reason: hung_up
