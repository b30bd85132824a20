// Draws the web recipe's hair with three.js in headless Chromium, and writes browser.png beside it.
// Arguments: the folder that holds node_modules, and the recipe's folder.
import assert from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const [modules, folder] = process.argv.slice(2);
const PAGE = `<!doctype html>
<script type="importmap">{ "imports": { "three": "/node_modules/three/build/three.module.js" } }</script>
<script type="module">
  const result = await import("/game_page.mjs").then((page) => page.run()).catch((error) => ({ errors: [error.stack] }));
  fetch("/result", { method: "POST", body: JSON.stringify(result) });
</script>`;

const server = createServer(async (request, response) => {
  const name = new URL(request.url, "http://localhost").pathname;
  const path = [modules, folder, new URL(".", import.meta.url).pathname].map((root) => root + name).find(existsSync);
  if (name === "/result") server.emit("result", JSON.parse(await text(request)));
  response.setHeader("Content-Type", name.endsWith("js") ? "text/javascript" : "text/html");
  response.end(name === "/" ? PAGE : path && readFileSync(path));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const browser = spawn("chromium", [
  "--headless", "--no-sandbox", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking",
  "--remote-debugging-pipe", `--user-data-dir=${folder}/../.chromium`, `http://127.0.0.1:${server.address().port}/`,
], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
process.on("exit", () => browser.kill());
const [found] = await once(server, "result", { signal: AbortSignal.timeout(300000) });

assert.deepEqual(found.errors, []);
writeFileSync(`${folder}/browser.png`, Buffer.from(found.picture.split(",")[1], "base64"));
assert(found.pixels > 5000, "the hair is drawn");
assert(found.relit > 0.5, "its lighting is not the stock material's");
assert(found.swayed > 0.02, "sway changes its outline");
assert(found.carried < 1e-5, "it turns with the head that wears it");
console.log("three.js: hair.mjs shades, sways and wears the cards");
process.exit(0);
