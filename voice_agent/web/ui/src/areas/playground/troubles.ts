// What can go wrong between a browser and a room, in words that say what to do.

import { MediaDeviceFailure } from "livekit-client";

export const INSECURE =
  "Browsers give the microphone only to pages on HTTPS or localhost. Open the console that way to talk. You can still type.";
export const NO_AGENT =
  "The agent has not come. No worker may be running, or all are full: start `voice-agent dev` or `voice-agent worker`.";
export const CONNECTION_LOST = "The connection to LiveKit was lost. Check that `voice-agent dev` is running.";
export const OTHER_TAB = "This conversation goes on in another tab.";

export function microphoneTrouble(error: unknown): string {
  if (!window.isSecureContext) return INSECURE;
  switch (MediaDeviceFailure.getFailure(error)) {
    case MediaDeviceFailure.PermissionDenied:
      return "The microphone is blocked. Allow it in the browser's address bar, then turn it on here. You can still type.";
    case MediaDeviceFailure.NotFound:
      return "No microphone was found. Plug one in, then turn it on here. You can still type.";
    default:
      return "The microphone could not be opened. Another program may be using it. You can still type.";
  }
}

export function connectionTrouble(url: string): string {
  const isLocal = (host: string) => ["127.0.0.1", "localhost", "[::1]"].includes(host);
  const cause = `This browser could not connect to LiveKit at ${url}.`;
  if (!isLocal(new URL(url).hostname)) return `${cause} Check that its address and its media ports can be reached.`;
  return isLocal(location.hostname)
    ? `${cause} Run \`voice-agent doctor\`. In Firefox, turn on \`media.peerconnection.ice.loopback\` in about:config.`
    : `${cause} That address works only on the server itself: its operator sets \`VOICE_AGENT_LIVEKIT_PUBLIC_URL\`.`;
}
