// Which calls ring in the console, and the sound of that. Both are shared among a browser's tabs.

import { useEffect, useState } from "react";
import type { Schemas } from "../api";
import { forMember } from "../api/member";

export type Ringing = Schemas["RingingCalls"]["calls"][number];

const RETRY_MS = 3000;
const RING_MS = 4000;

/** It runs in one tab at a time, until `signal`. A page on plain HTTP has no locks, and then each tab is on its own. */
function inOneTab(name: string, signal: AbortSignal, begin: () => void) {
  const hold = () =>
    new Promise<void>((release) => {
      if (signal.aborted) return release();
      signal.addEventListener("abort", () => release());
      begin();
    });
  (navigator.locks?.request(name, { signal }, hold) ?? hold()).catch(() => undefined);
}

/** Also in a background tab. A browser has six connections to a server, so one tab follows for all. */
export function useRinging(accountId: string): Ringing[] {
  const [calls, setCalls] = useState<Ringing[]>([]);
  useEffect(() => {
    const name = `ringing ${accountId}`;
    const tabs = new BroadcastChannel(name);
    const stop = new AbortController();
    let latest: Ringing[] | undefined;
    let source: EventSource | undefined;
    let timer: number | undefined;
    const open = () => {
      source = new EventSource(forMember("/api/transfers/ringing"));
      source.onmessage = (event) => {
        latest = (JSON.parse(event.data) as Schemas["RingingCalls"]).calls;
        setCalls(latest);
        tabs.postMessage(latest);
      };
      source.onerror = () => {
        source?.close();
        timer = window.setTimeout(open, RETRY_MS);
      };
    };
    // A new tab sends null, to be told what rings already.
    tabs.onmessage = ({ data }) => (data ? setCalls(data) : latest && tabs.postMessage(latest));
    tabs.postMessage(null);
    inOneTab(name, stop.signal, open);
    return () => {
      stop.abort();
      source?.close();
      clearTimeout(timer);
      tabs.close();
    };
  }, [accountId]);
  return calls;
}

/** Rings until `signal`, in one tab that the browser allows sound. `pauses` is asked before each ring. */
export function ring(signal: AbortSignal, onAudible: () => void, pauses: () => boolean) {
  const context = new AudioContext();
  let timer: number | undefined;
  const once = () => {
    if (pauses()) return;
    for (const [place, frequency] of [784, 988, 784, 988].entries()) {
      const at = context.currentTime + place * 0.25;
      const tone = new OscillatorNode(context, { frequency });
      const level = new GainNode(context);
      level.gain.setValueAtTime(0.25, at).exponentialRampToValueAtTime(0.001, at + 0.4);
      tone.connect(level).connect(context.destination);
      tone.start(at);
      tone.stop(at + 0.4);
    }
  };
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    void context.close();
  });
  // A browser keeps a page silent until it has been clicked.
  document.addEventListener("click", () => void context.resume(), { signal });
  context.resume().then(
    () =>
      inOneTab("ring tone", signal, () => {
        onAudible();
        once();
        timer = window.setInterval(once, RING_MS);
      }),
    () => undefined,
  );
}
