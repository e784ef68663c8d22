import "../api/patchOrder";
import "./doubleClicks";

export * from "./controls";
export * from "./dialogs";
export { useKeptForm } from "./drafts";
export * from "./format";
export * from "./forms";
export * from "./layout";
export * from "./meter";
export * from "./once";
export * from "./outbox";
export * from "./states";
export * from "./text";
