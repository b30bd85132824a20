// Runs the Khronos validator on the files of game_files.lua or game_styles.lua, and any driver of sway.
// Arguments: the folder that holds node_modules, and the folder of files.
import assert from "node:assert";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

const [modules, folder] = process.argv.slice(2);
const validator = createRequire(`${modules}/`)("gltf-validator");
const { files, others = [], sway } = JSON.parse(readFileSync(`${folder}/expected.json`));

for (const { path, triangles } of [...files, ...others]) {
  const externalResourceFunction = async (uri) => new Uint8Array(readFileSync(join(dirname(path), decodeURIComponent(uri))));
  const { issues, info } = await validator.validateBytes(new Uint8Array(readFileSync(path)), { externalResourceFunction });
  assert.deepEqual(issues.messages.filter((message) => message.severity <= 1), [], path);
  assert.equal(info.totalTriangleCount, triangles, path);
}
console.log(`validator: ${files.length + others.length} files, no errors or warnings`);

if (!sway) process.exit(0);
const { HairSway } = await import(pathToFileURL(`${folder}/web/hair.mjs`));
for (const fps of [10, 30, 144]) {
  const driver = new HairSway();
  for (let frame = 0; frame < fps * sway.seconds; frame++) driver.step(1 / fps, sway.state);
  const wanted = [...sway.push, ...sway.wave];
  [...driver.push, ...driver.wave].forEach((value, i) => assert(Math.abs(value - wanted[i]) < 1e-5));
}
console.log("hair.mjs: the same sway at 10, 30 and 144 frames a second");
