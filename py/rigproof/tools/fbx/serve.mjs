// node serve.mjs BUNDLE: parses each file that comes on the standard input. See fbx_parser.py.
import { readSync, writeSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { parseFbx } = await import(pathToFileURL(process.argv[2]));

function read(size) {
  const data = new Uint8Array(size);
  for (let done = 0; done < size; ) {
    const count = readSync(0, data, done, size - done);
    if (count === 0) process.exit();
    done += count;
  }
  return data;
}

function write(data) {
  for (let done = 0; done < data.length; ) done += writeSync(1, data, done);
}

for (;;) {
  const answer = parseFbx(read(new Uint32Array(read(4).buffer)[0]));
  write(new Uint8Array(Uint32Array.of(answer.length).buffer));
  write(answer);
}
