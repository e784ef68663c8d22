export * from "./controls";
export * from "./dialogs";
export * from "./format";
export * from "./forms";
export * from "./layout";
export * from "./meter";
export * from "./states";
export * from "./text";
