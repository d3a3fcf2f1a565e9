// A measure as people read it. This is `quantity` of rigproof/findings.py, for pages that load no Python; a test holds
// the two to the same text.

const DIGITS = 3;
const MOST_DECIMALS = { mm: 2, "m/s": 2, "%": 2, "×": 2, "°": 1, px: 1, dB: 1, frames: 1 };
const MOST_EXTRA_DIGITS = 4;
const SMALL_M = 0.1;
const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: DIGITS + MOST_EXTRA_DIGITS });

/** 0.0004 m is "0.4 mm". One that breaks a limit is given with `beyond`, and gets the digits that show it. */
export function quantity(value, unit, beyond = null) {
  if (!Number.isFinite(value)) return "not a number";
  const small = unit === "m" && (Math.abs(value) < SMALL_M || (Math.abs(value) < 1 && Math.abs(beyond ?? 1) < SMALL_M));
  const [scale, shown] = small ? [1000, "mm"] : [1, unit];
  let extra = 0;
  const alike = () => rounded(value * scale, shown, extra) === rounded(beyond * scale, shown, extra);
  while (beyond !== null && extra <= MOST_EXTRA_DIGITS && alike()) extra++;
  const number = rounded(value * scale, shown, extra > MOST_EXTRA_DIGITS ? 0 : extra);
  const digits = GROUPED.format(number);
  if (["", "°", "%", "×"].includes(shown)) return digits + shown;
  return `${digits}\u00a0${digits === "1" && shown === "frames" ? "frame" : shown}`;
}

function rounded(value, unit, extra) {
  const significant = value ? DIGITS - 1 - Math.floor(Math.log10(Math.abs(value))) : Infinity;
  const steps = 10 ** (Math.max(Math.min(significant, MOST_DECIMALS[unit] ?? DIGITS), 0) + extra);
  return (Math.sign(value) * Math.floor(Math.abs(value) * steps + 0.5)) / steps + 0;
}
