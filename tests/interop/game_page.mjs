// Checks hair.mjs on the files of game_files.lua. game_browser.mjs runs it.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { VRMSpringBoneLoaderPlugin } from "/node_modules/@pixiv/three-vrm-springbone/lib/three-vrm-springbone.module.js";
import { HairSway, about, addHair, shade, wear } from "/worn/hair.mjs";

const SIDE = 320;
const load = async (path) => (await new GLTFLoader().loadAsync(path)).scene;
const millimetres = (metres) => `${(1000 * metres).toFixed(2)} mm`;
const checks = [], pictures = {};

function stage() {
  const renderer = new THREE.WebGLRenderer({ alpha: true }), gl = renderer.getContext();
  const scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera(18, 1, 0.1, 100);
  const sun = new THREE.DirectionalLight(0xffffff, 3);
  renderer.setSize(SIDE, SIDE);
  sun.position.set(1, 1, 0.3);
  camera.position.set(1, 0.3, 0.4);
  camera.lookAt(0, 0.18, 0);
  scene.add(sun, new THREE.AmbientLight(0xffffff, 1));
  function draw(name) {
    const pixels = new Uint32Array(SIDE * SIDE);
    renderer.render(scene, camera);
    gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(pixels.buffer));
    if (name) pictures[name] = renderer.domElement.toDataURL();
    return pixels;
  }
  return { scene, camera, draw };
}

function vertices(mesh) {
  const { count } = mesh.geometry.attributes.position;
  return Array.from({ length: count }, (_, i) => mesh.localToWorld(mesh.getVertexPosition(i, new THREE.Vector3())));
}

async function checkOneCall({ scene, camera, draw }) {
  const character = await load("/face.glb"), jaw = character.getObjectByName("rigJaw");
  scene.add(character);
  const bald = draw(), hair = await addHair(character), haired = draw("browser");
  checks.push([bald.filter((pixel, i) => pixel !== haired[i]).length > 5000, "one call draws the hair"]);

  const beard = hair.getObjectByName("beard"), rest = vertices(beard);
  jaw.position.copy(jaw.parent.worldToLocal(jaw.getWorldPosition(new THREE.Vector3()).add({ x: 0, y: -0.03, z: 0 })));
  character.getObjectByName("Body").morphTargetInfluences[0] = 1;
  draw();
  const moved = vertices(beard).filter((now, i) => now.sub(rest[i]).distanceTo({ x: 0, y: -0.03, z: 0.01 }) < 1e-4).length;
  checks.push([moved > 0.4 * rest.length, `${moved} of the beard's ${rest.length} vertices follow the jaw and a morph target`]);

  const levels = hair.getObjectByProperty("isLOD", true), near = levels.getCurrentLevel();
  camera.position.multiplyScalar(30);
  draw();
  camera.position.divideScalar(30);
  checks.push([near === 0 && levels.getCurrentLevel() === 1, "it changes level with distance"]);
  hair.dispose();
  checks.push([!character.getObjectByName(about.chains[0].joints[0].name), "it leaves no bones behind"]);
  scene.remove(character);
}

// three-vrm plays the file's own spring bones. Ours must agree, on a character of twice the size too.
async function checkSprings() {
  const loader = new GLTFLoader().register((parser) => new VRMSpringBoneLoaderPlugin(parser));
  const { scene, userData: { vrmSpringBoneManager: springs } } = await loader.loadAsync("/worn/hair.glb");
  const character = await load("/face.glb"), hair = await addHair(character);
  const tips = (root) => about.chains.map(({ joints }) => root.worldToLocal(root.getObjectByName(joints.at(-1).name).getWorldPosition(new THREE.Vector3())));
  scene.updateMatrixWorld(true);
  springs.reset();
  character.scale.setScalar(2);
  const still = tips(character).map((tip) => character.getObjectByName("rigHead").worldToLocal(character.localToWorld(tip)));
  let sum = 0, swing = 0;
  for (let frame = 0; frame < 90; frame++) {
    for (const root of [scene, character]) {
      root.position.z = 0.05 * frame;
      root.getObjectByName("rigNeck").rotation.z = 0.25 * Math.sin(frame / 4);
    }
    for (const collider of springs.colliders) collider.updateWorldMatrix(true, false);
    // Its own update measures each bone against where the next one was a frame ago.
    for (const joint of springs.joints) {
      scene.updateMatrixWorld(true);
      joint.update(1 / 60);
    }
    hair.update(1 / 60);
    const theirs = tips(scene);
    tips(character).forEach((tip, i) => {
      sum += tip.distanceTo(theirs[i]) / theirs.length / 90;
      swing += character.getObjectByName("rigHead").worldToLocal(character.localToWorld(tip)).distanceTo(still[i]) * 0.01 / theirs.length / 90;
    });
  }
  checks.push([swing > 0.003 && sum < 0.02 * swing, `its springs swing ${millimetres(swing)}, within ${millimetres(sum)} of three-vrm's`]);
}

async function checkParts({ scene, draw }) {
  const [character, hair] = await Promise.all(["/face.glb", "/worn/hair.glb"].map(load));
  const [flow, data] = await Promise.all(["flow", "data"].map((map) => new THREE.TextureLoader().loadAsync(`/worn/hair_${map}.png`)));
  const mesh = hair.getObjectByName("hair"), head = character.getObjectByName("rigHead");
  character.getObjectByName("Body").visible = false;
  scene.add(character);
  wear(character, hair);
  const stock = draw(), sway = new HairSway();
  shade(mesh.material, { flow, data, sway });
  const still = draw(), pixels = still.filter(Boolean).length;
  checks.push([stock.filter((pixel, i) => pixel !== still[i]).length > 0.4 * pixels, "shade changes the stock lighting"]);
  sway.step(0.5, { linear_speed: 8, forward_speed: 8 });
  checks.push([draw().filter((pixel, i) => !pixel !== !still[i]).length > 0.02 * pixels, "sway changes the outline"]);
  const top = vertices(mesh).reduce((best, point, i, all) => (point.y > all[best].y ? i : best), 0);
  const onHead = head.worldToLocal(vertices(mesh)[top]);
  head.parent.rotateX(0.6);
  scene.updateMatrixWorld(true);
  checks.push([head.localToWorld(onHead).distanceTo(vertices(mesh)[top]) < 1e-5, "wear turns the hair with the head"]);
}

export async function run() {
  const view = stage();
  await checkOneCall(view);
  await checkSprings();
  await checkParts(view);
  return { checks, pictures };
}
