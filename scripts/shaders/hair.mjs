// Hair cards for the web: a driver for the sway, and `shade` and `wear` for three.js.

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
uniform sampler2D hairFlow, hairData;
vec3 hairWay;
vec4 hairTexel;
void RE_Direct_Hair(const in IncidentLight light, const in vec3 position, const in vec3 normal,
                    const in vec3 toEye, const in vec3 coatNormal,
                    const in PhysicalMaterial material, inout ReflectedLight reflected) {
    vec2 response = tousle_light(normal, hairWay, light.direction, toEye, hairTexel.b, hairTexel.a);
    reflected.directDiffuse += response.x * RECIPROCAL_PI * light.color * material.diffuseColor;
    reflected.directSpecular += response.y * RECIPROCAL_PI * light.color;
}
#undef RE_Direct
#define RE_Direct RE_Direct_Hair
`;

// Gives the material that GLTFLoader made the hair's lighting, and sway if there is a HairSway.
// `flow` and `data` are textures of the maps of those names.
export function shade(material, { flow, data, sway = new HairSway() }) {
  flow.flipY = data.flipY = false;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, {
      hairPush: { value: sway.push }, hairWave: { value: sway.wave },
      hairFlow: { value: flow }, hairData: { value: data },
    });
    const declarations = "uniform vec4 hairPush, hairWave;\n#ifndef USE_UV1\nattribute vec2 uv1;\n#endif\n";
    shader.vertexShader = declarations + glsl + shader.vertexShader.replace(
      "#include <begin_vertex>",
      "vec3 transformed = tousle_sway(position, normal, tangent.xyz, uv1, hairPush, hairWave, vec3({{pivot}}));",
    );
    // The normal is that of the hair's volume, on the back of a card too.
    shader.fragmentShader = "#undef DOUBLE_SIDED\n" + glsl + shader.fragmentShader
      .replace("#include <lights_physical_pars_fragment>", "$&" + LIGHT)
      .replace("#include <lights_physical_fragment>", `$&
        hairWay = tousle_flow(tbn[0], tbn[1], texture2D(hairFlow, vMapUv).rgb);
        hairTexel = texture2D(hairData, vMapUv);`);
  };
  material.needsUpdate = true;
}

// Puts the hair's scene on a character's, which must still be at rest.
export function wear(character, hair) {
  const joints = new Map(), pairs = [];
  character.traverse((node) => joints.set(node.userData.name ?? node.name, node));
  const head = joints.get({{joint}});
  if (!head) throw new Error("the character has no joint named " + {{joint}});
  character.add(hair);
  hair.traverse((node) => {
    node.frustumCulled = false;
    const joint = node.isBone && joints.get(node.userData.name);
    if (joint && !/^hair_\d/.test(node.name)) pairs.push([joint, node]);
  });
  for (const [joint, node] of pairs.length ? pairs : [[head, hair]]) joint.attach(node);
}
