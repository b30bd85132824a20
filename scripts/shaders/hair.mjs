// Hair cards for three.js: `await addHair(character)` does everything. Its parts are exported too.

export const about = {{description}};

const STRENGTH = {{strength}}, DAMPING = {{damping}};

// Each frame: sway.step(seconds, { linear_speed: 4 }). State that is left out is 0. Speeds are in
// the character's own space, and turn_speed is in degrees.
export class HairSway {
  value = [0, 0, 0, 0, 0]; // speed, forward, side, rise, turn
  rate = [0, 0, 0, 0, 0];
  push = new Float32Array(4);
  wave = new Float32Array(4);
  cycles = 0;

  // The spring is solved exactly, so the frame rate does not change it.
  step(delta, state) {
    const targets = [
      {{channel speed}},
      {{channel forward}},
      {{channel side}},
      {{channel rise}},
      {{channel turn}},
    ];
    const { value, rate } = this, half = DAMPING / 2, squared = STRENGTH - half * half;
    const w = Math.max(Math.sqrt(Math.abs(squared)), 1e-5), fade = Math.exp(-half * delta);
    const even = fade * (squared > 0 ? Math.cos : Math.cosh)(w * delta);
    const odd = fade * (squared > 0 ? Math.sin : Math.sinh)(w * delta) / w;
    targets.forEach((target, i) => {
      const x = value[i] - target;
      value[i] = target + x * even + (rate[i] + half * x) * odd;
      rate[i] = rate[i] * even - (STRENGTH * x + half * rate[i]) * odd;
    });
    const push = [
      {{trail}} * value[2] + {{swing}} * rate[2],
      {{lift}} * value[3] + {{swing}} * rate[3],
      {{trail}} * value[1] + {{swing}} * rate[1],
      {{trail}} * value[4] + {{whirl}} * rate[4],
    ];
    const reach = Math.hypot(push[0], push[1], push[2], 0.1 * push[3]) / {{limit}};
    this.push.set(push.map((part) => -part / Math.hypot(1, reach)));
    this.cycles = (this.cycles + {{frequency}} * delta) % 10;
    const speed = Math.abs(value[0]);
    this.wave.set([{{wave}} * speed, this.cycles, {{bend}}, {{noise}} * (speed + {{idle}})]);
  }
}

export const glsl = /* glsl */ `
{{glsl quoted}}`;

const LIGHT = /* glsl */ `
uniform sampler2D hairFlow, hairData, hairNormal;
vec3 hairColor;
vec4 hairWay, hairTexel;
float hairShadow = 1.0;
void RE_Direct_Hair(const in IncidentLight light, const in vec3 position, const in vec3 normal,
                    const in vec3 toEye, const in vec3 coatNormal,
                    const in PhysicalMaterial material, inout ReflectedLight reflected) {
    float shadow = tousle_shadow(hairShadow, normalize(vNormal), light.direction);
    reflected.directDiffuse += RECIPROCAL_PI * light.color *
        tousle_shade(hairColor, normal, hairWay.xyz, light.direction, toEye, hairTexel, hairWay.w, shadow);
    hairShadow = 1.0;
}
#undef RE_Direct
#define RE_Direct RE_Direct_Hair
`;

const OUTSIDE = /* glsl */ `
#ifdef USE_SHADOWMAP
worldPosition.xyz += tousle_shadow_offset(hairPivot.w) * normalize(transformedNormal * mat3(viewMatrix));
#endif
`;

const SURFACE = /* glsl */ `
vec3 hairOut = normalize(vNormal), hairAcross = normalize(vTangent);
vec3 hairFlowTexel = texture2D(hairFlow, vMapUv).rgb;
normal = tousle_normal(hairOut, hairAcross, texture2D(hairNormal, vMapUv).rgb);
hairWay = vec4(tousle_flow(hairAcross, cross(hairOut, hairAcross), hairFlowTexel), hairFlowTexel.b);
hairTexel = texture2D(hairData, vMapUv);
hairColor = diffuseColor.rgb;
diffuseColor.rgb = tousle_sky(hairColor, hairTexel);
`;

// Gives the material that GLTFLoader made the hair's lighting, and sway if there is a HairSway.
// `flow` and `data` are textures of the maps of those names. `edit` may change the shader further.
export function shade(material, { flow, data, sway = new HairSway(), edit }) {
  flow.flipY = data.flipY = false;
  material.anisotropy = material.specularIntensity = 0;
  material.forceSinglePass = true; // the cards are stored in the order in which to blend them
  material.customProgramCacheKey = () => glsl + material.transparent + !edit;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, {
      hairPush: { value: sway.push }, hairWave: { value: sway.wave }, hairPivot: { value: [...about.pivot, about.radius] },
      hairFlow: { value: flow }, hairData: { value: data }, hairNormal: { value: material.normalMap },
    });
    const declarations = "uniform vec4 hairPush, hairWave, hairPivot;\n#ifndef USE_UV1\nattribute vec2 uv1;\n#endif\n";
    shader.vertexShader = declarations + glsl + shader.vertexShader.replace(
      "#include <begin_vertex>",
      "vec3 transformed = tousle_sway(position, normal, tangent.xyz, uv1, hairPush, hairWave, hairPivot.xyz);",
    ).replace("#include <shadowmap_vertex>", OUTSIDE + "$&");
    shader.fragmentShader = glsl + shader.fragmentShader
      .replace("#include <alphamap_fragment>", "diffuseColor.a = tousle_alpha(diffuseColor.a, normalize(vNormal), normalize(vViewPosition));")
      .replace("#include <lights_physical_pars_fragment>", "$&" + LIGHT)
      .replace("#include <lights_physical_fragment>", SURFACE + "$&");
    edit?.(shader);
  };
  material.needsUpdate = true;
}

// The character's nodes by name. Loaders drop some letters from names, so those are left out.
const plain = (name) => name.replace(/[\s_[\].:/]/g, "");
function nodesOf(root) {
  const nodes = new Map();
  root.traverse((node) => {
    const name = plain(node.userData.name ?? node.name);
    if (!nodes.has(name) || (node.isBone && !nodes.get(name).isBone)) nodes.set(name, node);
  });
  return (name) => nodes.get(plain(name));
}

// Puts the hair's scene on a character's, which must still be at rest.
export function wear(character, hair) {
  const theirs = nodesOf(character), ours = nodesOf(hair), head = theirs(about.joint);
  if (!head) throw new Error("the character has no joint named " + about.joint);
  character.add(hair);
  hair.traverse((node) => (node.frustumCulled = false));
  const pairs = about.joints.map(({ name }) => [theirs(name), ours(name)]).filter(([a, b]) => a && b?.isBone);
  for (const [joint, node] of pairs.length ? pairs : [[head, hair]]) joint.attach(node);
}

// Spring bones, as the VRMC_springBone specification has them, at the 60 steps a second of their fit.
class HairSprings {
  waited = 0;

  // The hair's own joints must be at rest; `joint` gives the one that will move in place of each.
  constructor(THREE, ours, joint) {
    const inside = (name, point) => ours(name).worldToLocal(new THREE.Vector3(...point));
    const place = (name) => ours(name).getWorldPosition(new THREE.Vector3());
    this.THREE = THREE;
    this.center = about.center && joint(about.center);
    this.colliders = about.colliders.map(({ joint: name, from, to, radius }) => ({
      node: joint(name), radius, rest: new THREE.Line3(inside(name, from), inside(name, to)), line: new THREE.Line3(),
    }));
    this.bones = about.chains.flatMap(({ joints }) => joints.slice(0, -1).map((settings, i) => ({
      ...settings, node: ours(settings.name), child: ours(joints[i + 1].name), rest: ours(settings.name).quaternion.clone(),
      length: place(settings.name).distanceTo(place(joints[i + 1].name)),
    })));
  }

  reset() {
    for (const bone of this.bones) bone.tail = undefined;
  }

  update(seconds) {
    this.waited = Math.min(this.waited + seconds * 60, 6);
    for (const { node, rest, line } of this.colliders) {
      node.updateWorldMatrix(true, false);
      line.copy(rest).applyMatrix4(node.matrixWorld);
    }
    for (; this.waited > 0.5; this.waited--) for (const bone of this.bones) this.step(bone, 1 / 60);
  }

  step(bone, seconds) {
    const { Vector3, Quaternion } = this.THREE, { node, child } = bone;
    const toWorld = (point) => (this.center ? this.center.localToWorld(point.clone()) : point.clone());
    const kept = (point) => (this.center ? this.center.worldToLocal(point.clone()) : point.clone());
    node.quaternion.copy(bone.rest);
    const head = node.getWorldPosition(new Vector3()), axis = child.getWorldPosition(new Vector3()).sub(head);
    const length = axis.length(), size = length / bone.length;
    bone.tail ??= bone.before = kept(head.clone().add(axis));
    const tail = toWorld(bone.before).lerp(toWorld(bone.tail), 2 - bone.drag);
    tail.addScaledVector(axis, (bone.stiffness * size * seconds) / length).y -= bone.gravity * size * seconds;
    tail.sub(head).setLength(length).add(head);
    for (const { line, radius } of this.colliders) {
      const nearest = line.distanceSq() ? line.closestPointToPoint(tail, true, new Vector3()) : line.start;
      const clearance = (radius + bone.radius) * size;
      if (tail.distanceTo(nearest) >= clearance) continue;
      tail.sub(nearest).setLength(clearance).add(nearest).sub(head).setLength(length).add(head);
    }
    [bone.before, bone.tail] = [bone.tail, kept(tail)];
    const way = node.worldToLocal(tail).normalize();
    node.quaternion.multiply(new Quaternion().setFromUnitVectors(child.position.clone().normalize(), way));
    node.updateMatrixWorld();
  }
}

// Two materials for one mesh: its opaque texels, which write depth, and then the rest, blended.
function passes(THREE, material, maps) {
  for (const map of [material.map, material.normalMap, maps.flow, maps.data]) map.anisotropy = 8;
  const lights = THREE.ShaderChunk.lights_fragment_begin.replaceAll("directLight.color *= ( directLight.visible", "hairShadow = ( directLight.visible");
  return [false, true].map((transparent) => {
    const pass = Object.assign(material.clone(), { transparent, depthWrite: !transparent, alphaTest: 0.5 });
    const test = transparent ? "diffuseColor.a >= 0.9 || (diffuseColor.a /= 0.9) < 0.004" : "diffuseColor.a < 0.9";
    const edit = (shader) => {
      shader.fragmentShader = shader.fragmentShader
        .replace("#include <alphatest_fragment>", `if (${test}) discard;`)
        .replace("#include <lights_fragment_begin>", lights);
    };
    shade(pass, { ...maps, edit });
    return pass;
  });
}

// Loads the hair and puts it on a character: the scene that a loader gave. It then follows the
// character's joints and morph targets, and moves each time that it is drawn.
//   url     the folder of its files, if they are not beside this module
//   motion  "springs", "sway" or "none"; hair that has no spring bones sways
// The result is a Group. Set its `state` for the sway, as in { linear_speed: 4 }. Call its
// `update(seconds)` each frame to use your own clock, and `reset()` after moving the character far.
export async function addHair(character, { url, motion = "springs" } = {}) {
  const THREE = await import("three");
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const folder = url ? new URL(String(url).replace(/\/?$/, "/"), location.href) : import.meta.url;
  const address = (file) => new URL(file.split("/").map(encodeURIComponent).join("/"), folder).href;
  const bare = new GLTFLoader().register(() => ({ name: "shared maps", loadTexture: async () => null }));
  const [flow, data, ...files] = await Promise.all([
    ...[about.maps.flow, about.maps.data].map((file) => new THREE.TextureLoader().loadAsync(address(file))),
    ...[...about.levels, ...about.props].map(({ file }, i) => (i ? bare : new GLTFLoader()).loadAsync(address(file))),
  ]);

  const theirs = nodesOf(character), ours = nodesOf(files[0].scene), sway = new HairSway();
  if (about.own_skeleton && !theirs(about.joint)) throw new Error("the character has no joint named " + about.joint);
  const shared = new Set(about.own_skeleton && about.skinned ? about.joints.map(({ name }) => plain(name)) : []);
  const joint = (name) => (shared.has(plain(name)) && theirs(name)) || ours(name);
  const springs = motion === "springs" && about.springs && new HairSprings(THREE, ours, joint);
  const sources = [], morphs = [], materials = new Map();
  character.traverse((node) => node.morphTargetDictionary && !node.userData.isHair && sources.push(node));

  const hair = new THREE.Group(), levels = new THREE.LOD();
  files.forEach(({ scene }, level) => {
    const meshes = scene.getObjectsByProperty("isMesh", true), holder = new THREE.Group();
    for (const mesh of meshes) {
      Object.assign(mesh, { frustumCulled: false, castShadow: true, receiveShadow: true }).userData.isHair = true;
      if (mesh.skeleton) {
        const bones = mesh.skeleton.bones.map((bone) => joint(bone.userData.name));
        mesh.skeleton = new THREE.Skeleton(bones, mesh.skeleton.boneInverses);
      }
      for (const [name, index] of Object.entries(mesh.morphTargetDictionary ?? {})) {
        const source = sources.find((node) => name in node.morphTargetDictionary);
        if (source) morphs.push([mesh, index, source, source.morphTargetDictionary[name]]);
      }
      holder.add(mesh);
      if (level >= about.levels.length) continue;
      if (level === 0) materials.set(mesh.material.name, passes(THREE, mesh.material, { flow, data, sway }));
      mesh.material = materials.get(mesh.material.name) ?? [...materials.values()][0];
      for (const pass of [0, 1]) mesh.geometry.addGroup(0, mesh.geometry.index.count, pass);
    }
    if (level < about.levels.length) levels.addLevel(holder, about.levels[level].distance, 0.05);
    else hair.add(holder);
  });
  character.add(hair.add(levels, files[0].scene));

  // The chains go under the character's own joints. Hair with no such joints rides on the head.
  const roots = about.chains.map(({ joints }) => ours(joints[0].name));
  if (shared.size) for (const root of roots) joint(root.parent.userData.name).add(root);
  else theirs(about.joint)?.attach(hair);

  let last, byHand = false;
  function advance(seconds) {
    for (const [mesh, index, source, own] of morphs) mesh.morphTargetInfluences[index] = source.morphTargetInfluences[own];
    if (springs) springs.update(seconds);
    else if (motion !== "none") sway.step(seconds, hair.state);
  }
  return Object.assign(hair, {
    name: about.name,
    state: {},
    animations: files[0].animations,
    reset: () => springs && springs.reset(),
    update(seconds) {
      byHand = true;
      advance(seconds);
    },
    updateMatrixWorld(force) {
      const now = performance.now() / 1000;
      if (!byHand) advance(now - (last ?? now));
      last = now;
      THREE.Group.prototype.updateMatrixWorld.call(this, force);
    },
    dispose() {
      for (const node of [hair, ...roots]) node.removeFromParent();
      hair.traverse((node) => node.geometry?.dispose());
      for (const pass of [...materials.values()].flat()) for (const part of [pass, pass.map, pass.normalMap, flow, data]) part.dispose();
    },
  });
}
