// Whom this tab acts for. A browser's tabs share one sign-in, which another tab can replace.

/** As in voice_agent/web/auth.py. */
export const MEMBER_HEADER = "Voice-Agent-Member";
const BROWSER_HEADER = "Voice-Agent-Browser";

/** The cookie goes to every port of this host, and counts only with this, which no other port can read. */
function browserKey(): string {
  let key = localStorage.getItem("browser-key");
  if (!key) {
    key = Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join("");
    localStorage.setItem("browser-key", key);
  }
  return key;
}

let member: string | undefined;

/** The first holds until the page is loaded again. */
export function actFor(memberId: string) {
  member ??= memberId;
}

export function nameMember({ request }: { request: Request }) {
  request.headers.set(BROWSER_HEADER, browserKey());
  if (member && !request.headers.has(MEMBER_HEADER)) request.headers.set(MEMBER_HEADER, member);
}

/** For a link or a stream, which cannot send a header. */
export function forMember(address: string): string {
  const url = new URL(address, location.href);
  url.searchParams.set("browser", browserKey());
  if (member) url.searchParams.set("for_member", member);
  return url.pathname + url.search;
}
