// A double click acts once. Its second click would undo a toggle, or hit what has taken the control's place.
// A control that is meant to be pressed quickly, such as a keypad's, is inside `data-repeats`.

const CONTROLS = "button, summary, .switch, input[type=checkbox]";
const SAME_PLACE_PIXELS = 8;

let first: { control: Element | null; x: number; y: number } | undefined;

document.addEventListener(
  "click",
  (event) => {
    const target = event.target as Element;
    const control = target.closest(CONTROLS);
    // A touch screen also counts quick taps on neighbours as a double tap.
    const same =
      first && (first.control === control || Math.hypot(event.x - first.x, event.y - first.y) < SAME_PLACE_PIXELS);
    if (event.detail > 1 && same && control && !target.closest("[data-repeats]")) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.detail === 1) first = { control, x: event.x, y: event.y };
  },
  { capture: true },
);
