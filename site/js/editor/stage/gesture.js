// Tells a handle's drag from a tap, and says when it is over: a finger lifts, or the arrow keys rest.

const SLIP_PX = 6; // a finger that moves less has tapped
const KEY_PAUSE_MS = 700;

/** `handle` is a Handle. The others are called as `tap()`, `drop()` and `cancel()`. Returns `moved()`. */
export function watchGesture(handle, { tap, drop, cancel }) {
  const { element } = handle;
  let [from, isDrag, isCancelled, pause] = [null, false, false, 0];
  const finish = (then) => {
    clearTimeout(pause);
    [from, isDrag] = [null, false];
    then();
  };
  element.addEventListener("grab", () => {
    isCancelled = false;
  });
  element.addEventListener(
    "pointermove",
    ({ pageX, pageY }) => {
      if (!handle.held) return;
      from ??= [pageX, pageY];
      isDrag ||= Math.hypot(pageX - from[0], pageY - from[1]) > SLIP_PX;
    },
    { capture: true },
  );
  element.parentElement.addEventListener("pointerdown", ({ pageX, pageY }) => {
    if (handle.held) from ??= [pageX, pageY];
  });
  element.addEventListener("pointercancel", () => {
    isCancelled = true;
  });
  element.addEventListener("release", () => finish(isCancelled ? cancel : isDrag ? drop : tap));
  element.addEventListener(
    "click",
    ({ detail, pointerType }) => detail === 0 && !pointerType && finish(isDrag ? drop : tap),
  );
  element.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    isCancelled = handle.held;
    finish(cancel);
  });

  /** Call it with each place that the handle is asked to go to. Returns whether to go there. */
  return () => {
    if (handle.held) return isDrag && !isCancelled;
    clearTimeout(pause);
    [isDrag, pause] = [true, setTimeout(() => finish(drop), KEY_PAUSE_MS)];
    return true;
  };
}
