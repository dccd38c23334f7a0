/** A double click counts once, on every button and link but those inside a `data-repeatable`. */

const PAUSE_MS = 500;

/**
 * A click can bring something else under the pointer, and not every device counts a double tap. So whatever lies at
 * that spot is covered for a moment, and the rest of the page stays in use.
 */
function cover({ clientX, clientY }: MouseEvent): void {
  const spot = Object.assign(document.createElement("div"), { className: "clicked-spot" });
  Object.assign(spot.style, { left: `${clientX}px`, top: `${clientY}px` });
  spot.onmousedown = (event) => event.preventDefault(); // the focus stays where it is
  document.body.append(spot);
  setTimeout(() => spot.remove(), PAUSE_MS);
}

function isGuarded({ target }: Event): boolean {
  return target instanceof Element && !!target.closest("button, a") && !target.closest("[data-repeatable]");
}

function ignore(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

export function ignoreDoubleClicks(): void {
  const click = (event: MouseEvent) => {
    // `detail` is 0 for the keyboard, and counts on for as long as the system's own setting says.
    if (event.detail && isGuarded(event)) (event.detail > 1 ? ignore : cover)(event);
  };
  const press = (event: KeyboardEvent) => {
    if (event.repeat && event.key === "Enter" && isGuarded(event)) ignore(event);
  };
  addEventListener("click", click, { capture: true });
  addEventListener("keydown", press, { capture: true });
}
