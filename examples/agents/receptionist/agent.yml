name: Receptionist
id: receptionist
description: Answers the phone, gives the opening hours, and passes messages on.
autostart: true
roles: [front_desk]
personality:
  rules: |
    Be courteous and brief.
    Give the opening hours only as opening_hours has them.
  messages:
    greeting: Reception here. How can I help?
    on_boot: The front desk is open.
    hours: Monday to Friday, from nine to five.
rate_limit_max_calls: 60
rate_limit_window: 60
