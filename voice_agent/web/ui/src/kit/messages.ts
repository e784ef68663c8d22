// The server words a message once, for the command line too. It names a field in words, with the option in brackets:
// "Give the country (--region)." Here the option is left out, and a command becomes the page that does its work.

/** By how a command begins. The first that fits holds, and null is for what only the command line does. */
const PAGES: [commands: string, page: string | null][] = [
  ["agent apply|call simulate|key (grant|revoke)|line (assign|unassign|numbers)|skill import", null],
  ["account set", "Settings › Account"],
  ["agent (list|describe)", "Agent › Fleet"],
  ["agent", "Agent › Overview"],
  ["approval", "Operations › Approvals"],
  ["booking", "Bookings › Appointments"],
  ["calendar use|service", "Bookings › Services"],
  ["calendar", "Bookings › Calendars"],
  ["call-list", "Calls › Lists"],
  ["call|person|session", "Calls › Conversations"],
  ["chat", "Operations › Chat"],
  ["contact", "Calls › Contacts"],
  ["cost", "Settings › Cost"],
  ["docs", "Settings › Manual"],
  ["document", "Knowledge › Documents"],
  ["grant|policy", "Tools › Grants"],
  ["history", "Calls › Search"],
  ["hours", "Bookings › Hours"],
  ["improvement", "Knowledge › Improvements"],
  ["inbox|message", "Inbox"],
  ["intake", "Calls › Intake"],
  ["key", "Settings › Keys"],
  ["line|transfer", "Calls › Lines"],
  ["mcp", "Tools › Servers"],
  ["member", "Settings › Members"],
  ["memory", "Knowledge › Memories"],
  ["model", "Agent › Models"],
  ["notify", "Settings › Notifications"],
  ["owner-phone", "Calls › You by phone"],
  ["plan", "Knowledge › Plans"],
  ["pronunciation", "Settings › Pronunciations"],
  ["question", "Knowledge › Questions"],
  ["run", "Operations › Runs"],
  ["schedule", "Operations › Schedules"],
  ["screening", "Calls › Screening"],
  ["skill", "Knowledge › Skills"],
  ["soul", "Agent › Soul"],
  ["token list", "Settings › Access"],
  ["tool", "Tools › HTTP tools"],
  ["urgency", "Calls › Urgency"],
  ["variable", "Tools › Call variables"],
];
const OPTION = / \(--[a-z][^()]*\)/g;
const HELP = /\s*See `voice-agent [^`]* --help`\./g;
const COMMAND = /(\b(?:[Rr]un|[Uu]se|with|in|after) )?`voice-agent ([^`]+)`/g;
const BEFORE_A_PAGE: Record<string, string> = {
  "Run ": "Go to ",
  "run ": "go to ",
  "Use ": "Go to ",
  "use ": "go to ",
  "with ": "under ",
  "in ": "under ",
};
const TWICE = /(\w+ › \w+),? (?:or|and) \1/g;
// These say what somebody else has to type.
const FOR_THE_OPERATOR = /\boperator\b|^They /;

export function inConsoleWords(message: string): string {
  return message
    .replace(OPTION, "")
    .replace(HELP, "")
    .split(/(?<=\.\s)/)
    .map((sentence) => (FOR_THE_OPERATOR.test(sentence) ? sentence : sentence.replace(COMMAND, asPage)))
    .join("")
    .replace(TWICE, "$1");
}

function asPage(whole: string, before: string | undefined, command: string): string {
  const page = PAGES.find(([commands]) => new RegExp(`^(${commands})( |$)`).test(command))?.[1];
  return page ? `${BEFORE_A_PAGE[before ?? ""] ?? before ?? ""}${page}` : whole;
}
