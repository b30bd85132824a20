// What game_browser.mjs runs in the browser.
import * as THREE from "three";
import { HairSway, shade, wear } from "/hair.mjs";
import { GLTFLoader } from "/node_modules/three/examples/jsm/loaders/GLTFLoader.js";

const SIDE = 320;

export async function run() {
  const errors = [];
  console.error = (...words) => errors.push(words.join(" "));
  const renderer = new THREE.WebGLRenderer({ alpha: true }), gl = renderer.getContext();
  const scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera(18, 1, 0.1, 10);
  const sun = new THREE.DirectionalLight(0xffffff, 6);
  renderer.setSize(SIDE, SIDE);
  sun.position.set(1, 1, 0.3);
  camera.position.set(1, 0.3, 0.4);
  camera.lookAt(0, 0.18, 0);

  // The lower level stands in for a character, since it has the skeleton.
  const loader = new GLTFLoader(), textures = new THREE.TextureLoader();
  const [character, hair] = await Promise.all(["/hair_lod1.glb", "/hair.glb"].map((path) => loader.loadAsync(path)));
  const [flow, data] = await Promise.all(["/hair_flow.png", "/hair_data.png"].map((path) => textures.loadAsync(path)));
  const mesh = hair.scene.getObjectByName("hair"), head = character.scene.getObjectByName("head");
  character.scene.getObjectByName("hair").visible = false;
  scene.add(character.scene, sun, new THREE.AmbientLight(0xffffff, 1));
  wear(character.scene, hair.scene);

  function draw() {
    const pixels = new Uint32Array(SIDE * SIDE);
    renderer.render(scene, camera);
    gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(pixels.buffer));
    return pixels;
  }
  const stock = draw(), sway = new HairSway();
  shade(mesh.material, { flow, data, sway });
  const still = draw(), picture = renderer.domElement.toDataURL(), pixels = still.filter(Boolean).length;
  sway.step(0.5, { linear_speed: 8, forward_speed: 8 });
  const swayed = draw().filter((pixel, i) => !pixel !== !still[i]).length / pixels;
  const relit = stock.filter((pixel, i) => pixel !== still[i]).length / pixels;

  const last = () => mesh.getVertexPosition(mesh.geometry.attributes.position.count - 1, new THREE.Vector3());
  const onHead = head.worldToLocal(last());
  head.parent.rotateX(0.6);
  scene.updateMatrixWorld(true);
  return { errors, picture, pixels, relit, swayed, carried: head.localToWorld(onHead).distanceTo(last()) };
}
