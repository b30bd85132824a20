// Draws the shots of closeups.lua. game_browser.mjs runs it.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export async function run() {
  const shots = await (await fetch("/shots.json")).json(), pictures = {};
  const renderer = new THREE.WebGLRenderer(), scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(20, 1, 0.05, 3);
  renderer.setSize(shots.size, shots.size);
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.ReinhardToneMapping;
  renderer.toneMappingExposure = shots.exposure;
  scene.background = new THREE.Color("#575c63");
  const lights = shots.lamps.map(({ power }) => new THREE.DirectionalLight(0xffffff, Math.PI * power));
  for (const light of lights) {
    light.castShadow = true;
    light.shadow.mapSize.set(1024, 1024);
    Object.assign(light.shadow, { normalBias: 0.003, bias: -0.001, radius: 2 });
    Object.assign(light.shadow.camera, { left: -0.4, right: 0.4, top: 0.4, bottom: -0.4, near: 0.3, far: 1.7 });
  }
  scene.add(new THREE.AmbientLight(0xffffff, Math.PI * shots.ambient), ...lights);
  for (const style of shots.styles) {
    const character = (await new GLTFLoader().loadAsync("/face.glb")).scene;
    character.traverse((node) => (node.castShadow = node.receiveShadow = true));
    scene.add(character);
    await (await import(`/${style}/hair.mjs`)).addHair(character);
    shots.views.forEach(({ position, target, fov }, index) => {
      camera.position.set(...position);
      camera.lookAt(...target);
      camera.fov = fov;
      camera.updateProjectionMatrix();
      lights.forEach((light, i) => light.position.set(...shots.lamps[i].toward).applyQuaternion(camera.quaternion));
      renderer.render(scene, camera);
      pictures[`${style}/three_${index + 1}`] = renderer.domElement.toDataURL();
    });
    scene.remove(character); // and keep its compiled shaders for the next
  }
  return { pictures };
}
