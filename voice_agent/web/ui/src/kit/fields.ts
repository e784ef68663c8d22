// A form's fields as a person sees them: each has a label and a value, and can be filled in.

export type Value = string | boolean | number;
type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement | HTMLFieldSetElement;

export interface FormField {
  control: Control;
  /** A text, whether it is ticked, or the number of rows in a list. */
  value: Value;
  secret: boolean;
}

const CONTROLS = "input:not([type=file], [type=search]), textarea, select, fieldset[data-rows]";
// A webhook's URL is often its own key. A field with a list has `autocomplete` off for another reason.
const SECRET = "[type=password], [type=url], [autocomplete=off]:not([list])";
const URL_WITH_CREDENTIALS = /^\s*\w+:\/\/\S*[?@]\S*\s*$/;

/** By their labels, which are numbered since rows repeat them. */
export function fieldsOf(form: HTMLFormElement): Map<string, FormField> {
  const fields = new Map<string, FormField>();
  const counts = new Map<string, number>();
  for (const control of form.querySelectorAll<Control>(CONTROLS)) {
    const label = labelOf(control);
    counts.set(label, (counts.get(label) ?? 0) + 1);
    const value = shownIn(control);
    const secret = control.matches(SECRET) || URL_WITH_CREDENTIALS.test(String(value));
    fields.set(`${label} ${counts.get(label)}`, { control, value, secret });
  }
  return fields;
}

function labelOf(control: Control): string {
  const around = control instanceof HTMLFieldSetElement ? control : control.closest("label");
  return control.getAttribute("aria-label") ?? around?.querySelector("legend, span")?.firstChild?.textContent ?? "";
}

function shownIn(control: Control): Value {
  if (control instanceof HTMLFieldSetElement) return Number(control.dataset.rows);
  return control.matches("[type=checkbox], [type=radio]") ? (control as HTMLInputElement).checked : control.value;
}

/** Not yet, for a choice that is still being read. */
export function canTake({ control, value: now }: FormField, value: Value): boolean {
  if (now === value || typeof now !== typeof value || control.matches(":disabled, [readonly]")) return false;
  if (control instanceof HTMLSelectElement) return [...control.options].some((one) => one.value === value);
  return value !== false || control.type !== "radio";
}

/** As a person would, so that the form's own handlers run. A list gains or loses one row. */
export function fillIn({ control, value: now }: FormField, value: Value) {
  if (control instanceof HTMLFieldSetElement) {
    const buttons = control.querySelectorAll<HTMLElement>(
      `:scope > div > [data-row=${value > now ? "add" : "remove"}]`,
    );
    [...buttons].at(-1)?.click();
  } else if (typeof value === "boolean") control.click();
  else {
    // React takes what is set on the element itself for its own doing, and would report no change.
    Reflect.set(Object.getPrototypeOf(control), "value", value, control);
    control.dispatchEvent(new Event(control instanceof HTMLSelectElement ? "change" : "input", { bubbles: true }));
  }
}
