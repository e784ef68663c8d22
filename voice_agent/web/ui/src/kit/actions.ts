// How a control learns what became of the action that it set off.

import { useRef, useState } from "react";
import { queries } from "../api";

/** Calls `start`. If that began an action, it says whether that succeeded, once the screen has been read again. */
export function outcomeOf(start: () => void): Promise<boolean> | undefined {
  const actions = queries.getMutationCache();
  const before = actions.getAll();
  start();
  const begun = actions.getAll().find((one) => !before.includes(one));
  if (!begun) return undefined;
  return new Promise((resolve) => {
    const stop = actions.subscribe(() => {
      if (begun.state.status !== "success" && begun.state.status !== "error") return;
      stop();
      // Components hear of what was read in a timeout of their own, which is before this one.
      setTimeout(() => resolve(begun.state.status === "success"));
    });
  });
}

/** A control that saves at once shows the latest choice while that is on its way, so the next click starts from it. */
export function useChoice<T>(stored: T, onChange: (value: T) => void) {
  const [chosen, setChosen] = useState<{ value: T }>();
  const latest = useRef(0);
  const choose = (value: T) => {
    const number = ++latest.current;
    const outcome = outcomeOf(() => onChange(value));
    setChosen(outcome && { value });
    void outcome?.then(() => number === latest.current && setChosen(undefined));
  };
  return [chosen ? chosen.value : stored, choose] as const;
}
