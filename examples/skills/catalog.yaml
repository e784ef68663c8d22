# The examples of each group. A group is named after the MCP preset whose tools its skills use.
github: [github-catch-up, github-file-an-issue]
"google-workspace:gmail": [gmail-triage]
"google-workspace:calendar": [calendar-day-ahead, calendar-find-a-time]
"google-workspace:drive": [drive-answer-from-a-file]
exa: [exa-background-brief]
tavily: [tavily-fact-check]
brave: [brave-find-nearby]
time: [time-across-zones]
