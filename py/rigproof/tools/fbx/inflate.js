// Decompression that obeys the checksum: without it, a damaged array would be read as other numbers.
import { unzlibSync as unchecked } from "three/addons/libs/fflate.module.js";

const ADLER_MODULUS = 65521;
const RUN = 3800; // bytes that can be summed before the sums outgrow 31 bits

export function unzlibSync(compressed, { out }) {
  unchecked(compressed, { out });
  let low = 1;
  let high = 0;
  for (let at = 0; at < out.length; ) {
    for (const end = Math.min(at + RUN, out.length); at < end; at++) {
      low += out[at];
      high += low;
    }
    low %= ADLER_MODULUS;
    high %= ADLER_MODULUS;
  }
  const stored = new DataView(compressed.buffer).getInt32(compressed.length - 4);
  if (stored !== ((high << 16) | low)) throw new Error("an array fails its checksum");
  return out;
}
