// The words for what the API names by a code.

import type { Schemas } from "../../api";
import { CHANNELS } from "../../shared/names";

export const SOURCES: Record<Schemas["SessionListSource"], string> = { ...CHANNELS, imported: "Imported" };

export const MODES: Record<Schemas["ConsentMode"], string> = {
  off: "Store no words",
  ask: "Ask first",
  notice: "Announce it",
};

export const MODES_EXPLAINED: Record<Schemas["ConsentMode"], string> = {
  off: "Nothing that is said is stored. You still see who called, when, and how it ended.",
  ask: "The agent asks first, and stores the words only after key 1 or a clear yes.",
  notice: "The agent announces that it stores the words, and how to object. Check that your law allows this.",
};
