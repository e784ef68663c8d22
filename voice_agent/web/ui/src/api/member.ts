// Whom this tab acts for. A browser's tabs share one sign-in, which another tab can replace.

/** As in voice_agent/web/auth.py. */
export const MEMBER_HEADER = "Voice-Agent-Member";

let member: string | undefined;

/** The first holds until the page is loaded again. */
export function actFor(memberId: string) {
  member ??= memberId;
}

export function nameMember({ request }: { request: Request }) {
  if (member && !request.headers.has(MEMBER_HEADER)) request.headers.set(MEMBER_HEADER, member);
}

/** For a link or a stream, which cannot send a header. */
export function forMember(address: string): string {
  const url = new URL(address, location.href);
  if (member) url.searchParams.set("for_member", member);
  return url.pathname + url.search;
}
