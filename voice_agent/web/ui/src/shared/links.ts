export function conversationLink(sessionId: string, recordId?: string | null): string {
  return `/calls/conversations/${sessionId}${recordId ? `#${encodeURIComponent(recordId)}` : ""}`;
}

export function manualLink(page: string, section?: string): string {
  return `/settings/manual?page=${encodeURIComponent(page)}${section ? `#${section}` : ""}`;
}
