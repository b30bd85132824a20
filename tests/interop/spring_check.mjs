// Plays fitted spring bones in three-vrm, on clips that they were not fitted to, beside the format's
// defaults. Arguments: the folder that holds node_modules, the file's path with no extension, and
// for each clip NAME=SHARE, the largest share of the defaults' error that passes.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [modules, stem, ...pairs] = process.argv.slice(2);
const limits = Object.fromEntries(pairs.map((pair) => pair.split("=")));
const load = (path) => import(pathToFileURL(`${modules}/node_modules/${path}`));
const THREE = await load("three/build/three.module.js");
const { GLTFLoader } = await load("three/examples/jsm/loaders/GLTFLoader.js");
const { VRMSpringBoneLoaderPlugin } = await load("@pixiv/three-vrm-springbone/lib/three-vrm-springbone.module.js");

async function open(path) {
  const loader = new GLTFLoader().register((parser) => new VRMSpringBoneLoaderPlugin(parser));
  loader.register(() => ({ name: "no pictures", loadTexture: async () => new THREE.Texture() }));
  return loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}

function pose(scene, joints) {
  for (const { name, position, rotate } of joints) {
    const node = scene.getObjectByName(name), above = node.parent;
    const turn = new THREE.Euler(...rotate.map(THREE.MathUtils.degToRad), "ZYX");
    node.position.copy(above.worldToLocal(new THREE.Vector3(...position)));
    above.getWorldQuaternion(node.quaternion).invert().multiply(new THREE.Quaternion().setFromEuler(turn));
  }
  scene.updateMatrixWorld(true);
}

// The root mean square distance of the joints that move, in millimetres.
async function play(path, frames, settings) {
  const { scene, userData: { vrmSpringBoneManager: springs } } = await open(path);
  for (const joint of springs.joints) Object.assign(joint.settings, settings);
  const joints = [];
  scene.traverse((node) => /^hair_\d/.test(node.name) && joints.push(node));
  let sum = 0, count = 0;
  for (const frame of frames) {
    pose(scene, frame.body);
    springs.update(1 / 60);
    joints.forEach((joint, i) => {
      if (joint.name.endsWith("_1")) return;
      sum += joint.getWorldPosition(new THREE.Vector3()).distanceToSquared(new THREE.Vector3(...frame.hair[i]));
      count++;
    });
  }
  return 1000 * Math.sqrt(sum / count);
}

for (const [clip, frames] of Object.entries(JSON.parse(readFileSync(`${stem}.json`)))) {
  const most = limits[clip];
  if (!most) throw new Error(`the clip ${clip} has no limit`);
  const fitted = await play(`${stem}.glb`, frames, {});
  const plain = await play(`${stem}.glb`, frames, { stiffness: 1, dragForce: 0.5, gravityPower: 0, hitRadius: 0 });
  const share = fitted / plain, verdict = share <= Number(most) ? "within" : "OVER";
  console.log(`${clip}: ${fitted.toFixed(1)} mm, defaults ${plain.toFixed(1)} mm: ${share.toFixed(2)}, ${verdict} ${most}`);
  if (verdict === "OVER") process.exitCode = 1;
}
