// Runs a page's `run()` in headless Chromium, with three.js. It returns `pictures`, which are written
// into the folder, and `checks`, each a truth and its words.
// Arguments: the folder that holds node_modules, the folder of files, and the page's module.
import assert from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const [modules, folder, page] = process.argv.slice(2);
const PAGE = `<!doctype html>
<script type="importmap">{ "imports": {
  "three": "/node_modules/three/build/three.module.js", "three/addons/": "/node_modules/three/examples/jsm/"
} }</script>
<script type="module">
  const errors = [];
  console.error = (...words) => errors.push(words.join(" "));
  const result = await import("/page.mjs").then((page) => page.run()).catch((error) => console.error(error.stack));
  fetch("/result", { method: "POST", body: JSON.stringify({ ...result, errors }) });
</script>`;

const server = createServer(async (request, response) => {
  const name = new URL(request.url, "http://localhost").pathname;
  const path = name === "/page.mjs" ? page : [modules, folder].map((root) => root + name).find(existsSync);
  if (name === "/result") server.emit("result", JSON.parse(await text(request)));
  response.setHeader("Content-Type", name.endsWith("js") ? "text/javascript" : "text/html");
  response.end(name === "/" ? PAGE : path && readFileSync(path));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const browser = spawn("chromium", [
  "--headless", "--no-sandbox", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking",
  "--remote-debugging-pipe", `--user-data-dir=${folder}/.chromium`, `http://127.0.0.1:${server.address().port}/`,
], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
process.on("exit", () => browser.kill());
const [{ errors, pictures = {}, checks = [] }] = await once(server, "result", { signal: AbortSignal.timeout(1200000) });

assert.deepEqual(errors, []);
for (const [name, picture] of Object.entries(pictures)) {
  writeFileSync(`${folder}/${name}.png`, Buffer.from(picture.split(",")[1], "base64"));
}
for (const [holds, words] of checks) console.log(`three.js: ${holds ? "" : "FAILED: "}${words}`);
process.exit(checks.every(([holds]) => holds) ? 0 : 1);
