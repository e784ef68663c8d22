# What is known of common MCP servers, and trusted in place of anything that they say of themselves.
#
# A server is recognised by its `url` or by the `package` in its command. Each tool is listed under what it does:
#   reads    changes nothing; low risk
#   fetches  changes nothing, and requests an address that the model chooses; medium risk
#   drafts   makes a change that only the owner sees and can undo; medium risk
#   writes   makes a change that others see, or that cannot be undone; high risk
# A tool that is not listed counts as one that writes. Under `routes`, the lowest priority number comes first.
#
# `seconds` is a tool's own deadline in chats and runs. Tools under `take_minutes` are withheld in speech.
# `not_offered` says why a server cannot be added by name. One that its owner adds by address is still recognised.

github:
  description: Issues, pull requests and code on GitHub
  url: https://api.githubcopilot.com/mcp/
  auth: bearer
  reads: [
    get_me, get_teams, get_team_members, search_users, search_repositories, search_code, search_commits,
    search_issues, search_pull_requests, list_issues, list_issue_types, issue_read, get_label, list_pull_requests,
    pull_request_read, get_file_contents, get_repository_tree, get_commit, list_commits, list_branches, list_tags,
    get_tag, list_releases, get_latest_release, get_release_by_tag, list_notifications, get_notification_details,
    actions_list, actions_get, get_job_logs,
  ]
  drafts: [add_comment_to_pending_review]
  writes: [
    issue_write, sub_issue_write, add_issue_comment, create_pull_request, update_pull_request,
    update_pull_request_branch, pull_request_review_write, merge_pull_request, create_branch, create_or_update_file,
    push_files, delete_file, create_repository, fork_repository, delete_repository, actions_run_trigger,
  ]

openbnb:
  description: Airbnb listings
  package: "@openbnb/mcp-server-airbnb"
  not_offered: Airbnb's robots.txt forbids its searches, so it finds nothing
  reads: [airbnb_search, airbnb_listing_details]

"google-workspace:gmail":
  description: Gmail
  not_offered: &preview Google refuses every call unless your Cloud project is in its Workspace Developer Preview
  url: https://gmailmcp.googleapis.com/mcp/v1
  auth: oauth
  scopes: [https://www.googleapis.com/auth/gmail.readonly, https://www.googleapis.com/auth/gmail.compose]
  # Without these, Google gives no refresh token.
  login_parameters: &google {access_type: offline, prompt: consent}
  reads: [search_threads, get_thread, list_drafts, list_labels]
  drafts: [create_draft, create_label]
  # A label can be the bin.
  writes: [label_message, label_thread, unlabel_message, unlabel_thread]

"google-workspace:calendar":
  description: Google Calendar
  not_offered: *preview
  url: https://calendarmcp.googleapis.com/mcp/v1
  auth: oauth
  scopes:
    - https://www.googleapis.com/auth/calendar.calendarlist.readonly
    - https://www.googleapis.com/auth/calendar.events.freebusy
    - https://www.googleapis.com/auth/calendar.events
  login_parameters: *google
  reads: [list_calendars, list_events, get_event, suggest_time]
  writes: [create_event, update_event, delete_event, respond_to_event]

"google-workspace:drive":
  description: Google Drive
  not_offered: *preview
  url: https://drivemcp.googleapis.com/mcp/v1
  auth: oauth
  scopes: [https://www.googleapis.com/auth/drive.readonly, https://www.googleapis.com/auth/drive.file]
  login_parameters: *google
  reads: [
    search_files, list_recent_files, read_file_content, download_file_content, get_file_metadata,
    get_file_permissions,
  ]
  writes: [create_file, copy_file]

exa:
  description: Web search and page contents, by Exa; a key is optional
  url: https://mcp.exa.ai/mcp
  package: exa-mcp-server
  key_header: x-api-key
  reads: [web_search_exa, web_search_advanced_exa]
  fetches: [web_fetch_exa]
  routes:
    web.search: {tool: web_search_exa, priority: 10}
    web.fetch: {tool: web_fetch_exa, priority: 10}

tavily:
  description: Web search and page contents, by Tavily
  url: https://mcp.tavily.com/mcp/
  package: tavily-mcp
  auth: bearer
  reads: [tavily_search, tavily_research]
  fetches: [tavily_extract, tavily_crawl, tavily_map]
  # Tavily's own limits.
  seconds: {tavily_research: 900, tavily_crawl: 150, tavily_map: 150}
  take_minutes: [tavily_research]
  routes:
    web.search: {tool: tavily_search, priority: 20}
    web.fetch: {tool: tavily_extract, priority: 20}

brave:
  description: Web search, by Brave
  package: "@brave/brave-search-mcp-server"
  command: [npx, -y, "@brave/brave-search-mcp-server"]
  key_variable: BRAVE_API_KEY
  reads: [
    brave_web_search, brave_news_search, brave_local_search, brave_place_search, brave_image_search,
    brave_video_search, brave_summarizer, brave_llm_context,
  ]
  routes:
    web.search: {tool: brave_web_search, priority: 30}

time:
  description: The time in any zone, from the protocol's makers
  package: mcp-server-time
  command: [uvx, mcp-server-time]
  reads: [get_current_time, convert_time]
