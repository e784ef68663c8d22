// Tells a browser's other tabs that someone has signed in or out, so that none goes on showing the last account.

import { queries } from "../api";

const tabs = new BroadcastChannel("sign-ins");

tabs.onmessage = () => {
  void queries.invalidateQueries({ queryKey: ["me"] });
  void queries.invalidateQueries({ queryKey: ["successor"] });
};

export function announceSignInChange() {
  tabs.postMessage(null);
}

/** All that this tab has read or sent. */
export function forgetAccount() {
  sessionStorage.clear();
  queries.getMutationCache().clear();
  queries.removeQueries({ type: "inactive" });
  if (queries.getQueryData(["me"])) void queries.resetQueries({ queryKey: ["me"] });
}
