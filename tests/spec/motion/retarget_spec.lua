-- Clips from one file on the skeleton of another.

local files = require "support.files"
local measured = require "support.measured"
local scenes = require "support.scenes"
local support = require "support"
local tousle = require "tousle"

local WORDS, LETTERS = { "Left", "Right" }, { "L", "R" }
local MIXAMO = "Hips,Spine,Neck,Head,%Arm,%ForeArm,%Hand,%UpLeg,%Leg,%Foot"
local UNREAL = "pelvis,spine_01,neck_01,head,upperarm_%,lowerarm_%,hand_%,thigh_%,calf_%,foot_%"
local GERMAN = "Becken,Brust,Hals,Kopf,Oberarm%,Unterarm%,Hand%,Schenkel%,Wade%,Fuss%"
local CONVENTIONS = {
  [MIXAMO:gsub("[^,]+", "mixamorig1:%0")] = WORDS,
  [MIXAMO:gsub("[^,]+", "Character1_%0")] = WORDS,
  [UNREAL] = { "l", "r" },
  [("Pelvis,Spine,Neck,Head,% UpperArm,% Forearm,% Hand,% Thigh,% Calf,% Foot"):gsub(
    "[^,]+",
    "Bip01 %0"
  )] = LETTERS,
  [("C_Hips,C_Spine,C_Neck,C_Head,%_UpperArm,%_LowerArm,%_Hand,%_UpperLeg,%_LowerLeg,%_Foot"):gsub(
    "[^,]+",
    "J_Bip_%0"
  )] = LETTERS,
  ["hip,abdomen,neck,head,%ShldrBend,%ForearmBend,%Hand,%ThighBend,%Shin,%Foot"] = { "l", "r" },
  ["pelvis,spine1,neck,head,%_shoulder,%_elbow,%_wrist,%_hip,%_knee,%_ankle"] = { "left", "right" },
  ["Hips,Chest,Neck,Head,upper_arm.%,forearm.%,hand.%,thigh.%,shin.%,foot.%"] = LETTERS,
}
-- In the order of scenes.person.
local ROLES = {}
for role in
  (
    "hips - neck head leftUpperArm leftLowerArm leftHand leftUpperLeg leftLowerLeg leftFoot "
    .. "rightUpperArm rightLowerArm rightHand rightUpperLeg rightLowerLeg rightFoot"
  ):gmatch("%S+")
do
  ROLES[#ROLES + 1] = role
end

local function character(joints)
  return tousle.mesh(scenes.skeleton(joints).file())
end

local function direction(mesh, from, to, seconds)
  local a, b = mesh:joint(from).position(seconds), mesh:joint(to).position(seconds)
  local length = support.distance(a, b)
  return { (b[1] - a[1]) / length, (b[2] - a[2]) / length, (b[3] - a[3]) / length }, length
end

describe("humanoid", function()
  it("knows the joints of the usual naming conventions", function()
    for names, sides in pairs(CONVENTIONS) do
      local joints, expected = scenes.person(names, sides, {}), {}
      for index, role in ipairs(ROLES) do
        expected[role] = role ~= "-" and joints[index][1] or nil
      end
      assert.are.same(expected, character(joints):humanoid())
    end
    assert.are.same({}, support.plane(1):humanoid())
  end)
end)

describe("a motion capture on a character's skeleton", function()
  -- In centimetres, in a T. It starts away from the origin, steps 100 along Z while it turns to its
  -- left, raises its left arm and its left thigh, and looks down; then it stands again.
  local function capture(names, sides)
    local stride = { position = { 500, 95, 400 }, { 0, 90, 0 } }
    stride[4], stride[5], stride[8] = { 30, 0, 0 }, { 0, 0, 90 }, { -90, 0, 0 }
    local still = { position = { 500, 95, 300 } }
    return scenes.bvh(scenes.person(names, sides, { size = 100 }), { still, stride, still })
  end

  local function assert_strides(played, joints, leg)
    local function name(index)
      return joints[index][1]
    end
    support.assert_close({ 1, 0, 0 }, (direction(played, name(5), name(7), 0)), 1e-5)
    support.assert_close({ 0.1, 0.1, 0 }, played:joint(name(10)).position(0), 1e-5)
    support.assert_close({ 0, 1, 0 }, (direction(played, name(5), name(7), 1)), 1e-5)
    support.assert_close({ 1, 0, 0 }, (direction(played, name(8), name(9), 1)), 1e-5)
    support.assert_close({ 0, 0.1, 0.1 + leg / 0.4 }, played:joint(name(16)).position(1), 1e-5)
  end

  it("points the limbs alike from any rest pose, and travels by the length of the legs", function()
    local random, path = files.random(5), capture(MIXAMO, WORDS)
    for names, sides in pairs(CONVENTIONS) do
      local shape =
        { droop = 80 * random(), leg = 0.2 + 0.4 * random(), arm = 0.2 + 0.2 * random() }
      local joints = scenes.person(names, sides, shape)
      local played = character(joints):play(path)
      assert_strides(played, joints, shape.leg)
      assert.is_near(shape.arm, select(2, direction(played, "leftLowerArm", "leftHand", 0.6)), 1e-5)
      -- The head's triangle starts at its joint, and stands a centimetre up from it.
      local points = measured.contents(played:at(1))
      support.assert_close(played:joint("head").position(1), points[10], 1e-5)
      assert.is_near(0.01 * math.sin(math.rad(30)), points[12][1] - points[10][1], 1e-5)
    end
  end)

  it("starts from the bind pose of a character that was saved in another", function()
    local joints = scenes.person(UNREAL, { "l", "r" }, {})
    local file, half = scenes.skeleton(joints), math.sqrt(0.5)
    file.document.nodes[4].rotation = { 0, half, 0, half }
    file.document.nodes[9].rotation = { half, 0, 0, half }
    local played = tousle.mesh(file.file()):play(capture(MIXAMO, WORDS))
    assert_strides(played, joints, 0.4)
    measured.assert_bounds(character(joints):stats().bounds, played:at(0))
    assert.is_near(0, played:at(0):stats().bounds.min[3], 1e-6)
  end)

  it("finds that a capture has Z up", function()
    local joints = scenes.person(MIXAMO, WORDS, {})
    for _, joint in ipairs(joints) do
      joint[3] = { joint[3][1], 0, joint[3][2] }
    end
    local path = scenes.bvh(joints, { {}, { position = { 0, -2, 0.95 } } })
    local played = character(scenes.person(UNREAL, LETTERS, {})):play(path)
    support.assert_close({ 0, 1.55, 2 }, played:joint("head").position(1), 1e-5)
  end)

  it("takes a map of joints or roles, and otherwise says why it only carries the mesh", function()
    local joints, foreign =
      scenes.person(UNREAL, LETTERS, { droop = 45 }), scenes.person(GERMAN, LETTERS, { droop = 30 })
    local by_role, by_name, path = {}, {}, capture(GERMAN, LETTERS)
    for index, role in ipairs(ROLES) do
      by_role[role ~= "-" and role or "spine_01"], by_name[foreign[index][1]] =
        foreign[index][1], joints[index][1]
    end
    assert_strides(character(joints):play { path, map = by_role }, joints, 0.4)
    local usual = capture(UNREAL, LETTERS)
    assert_strides(character(foreign):play { usual, map = by_name }, foreign, 0.4)
    local heard = support.warnings(function()
      local carried = character(foreign):play(usual)
      assert.are.equal(
        character(foreign):play { usual, joint = "head" }:at(1):hash(),
        carried:at(1):hash()
      )
    end)
    assert.matches("carries the mesh rigidly.*none known as head, leftUpperLeg.*'map'", heard)
    support.assert_fails(function()
      character(joints):play { path, map = { head = "Kpof" } }:stats()
    end, "capture.bvh", "no joint of the clip named 'Kpof'", "did you mean 'Kopf'")
  end)

  it("gives another result for another map, and plays on a subdivided cage", function()
    local mesh, path = character(scenes.person(UNREAL, LETTERS, {})), capture(MIXAMO, WORDS)
    local stiff = mesh:play { path, map = { head = "Neck" } }
    assert.are_not.equal(mesh:play(path):at(1):hash(), stiff:at(1):hash())
    measured.assert_bounds(
      mesh:play(path):at(1):stats().bounds,
      mesh:subdivide():play(path):at(1),
      0.01
    )
  end)

  it("keeps real people's feet on the floor, and their limbs along the capture's", function()
    local path, played = support.data("characters/cmu_01_01.bvh"), {}
    for index, name in ipairs {
      "characters/mesh2motion_human.glb",
      "people/rocketbox_male01.fbx",
      "people/crimsom_avatar.vrm",
      "people/gdquest_mannequiny.glb",
    } do
      played[index] = tousle.mesh(support.data(name)):play(path)
      for _, seconds in ipairs { 0.5, 1.3, 3, 6 } do
        assert.is_near(0, played[index]:at(seconds):stats().bounds.min[2], 0.03, name)
        for from, to in pairs { leftLowerArm = "leftHand", rightUpperLeg = "rightLowerLeg" } do
          local first = direction(played[1], from, to, seconds)
          support.assert_close(first, (direction(played[index], from, to, seconds)), 1e-3)
        end
      end
    end
  end)
end)

describe("a clip in another file with the same skeleton", function()
  local HALF = math.sqrt(0.5)
  local TAIL =
    { { "Root", false, { 0, 1, 0 } }, { "Mid", 1, { 1, 0, 0 } }, { "Tip", 2, { 0, 0, 2 } } }

  it("plays from an FBX with no mesh, a prefix, other units, pivots and an empty take", function()
    local it = scenes.fbx { UnitScaleFactor = 1 }
    local root = it.model("mixamorig:Root", 0, { ["Lcl Translation"] = { 0, 100, 0 } })
    -- It was saved a quarter turn into some other pose.
    local mid = it.model("mixamorig:Mid", root, {
      ["Lcl Translation"] = { 100, 0, 0 },
      PreRotation = { 0, 30, 0 },
      ["Lcl Rotation"] = { 0, -120, 0 },
    })
    it.model("mixamorig:Tip", mid, { ["Lcl Translation"] = { 0, 0, 200 } })
    it.take("Take 001", {})
    it.take("mixamo.com", {
      { root, "Lcl Translation", { 0, 100, 0 }, { 0, 150, 0 } },
      { mid, "Lcl Rotation", { 0, -30, 0 }, { 0, 60, 0 } },
    })
    local mesh = character(TAIL)
    local played = mesh:play(it.file())
    measured.assert_bounds(mesh:stats().bounds, played:at(0))
    support.assert_close({ 1 + 2 * HALF, 1.25, 2 * HALF }, played:joint("Tip").position(0.5), 1e-5)
    support.assert_close({ 3, 1.5, -0.01 }, measured.contents(played:at(1))[8], 1e-5)
    support.assert_fails(function()
      tousle.mesh(it.file()):stats()
    end, "has no faces", "give its path to play")
    assert.matches("clips +name mixamo.com", select(2, support.tousle("info", it.file())))
  end)

  it("plays the take that is named, on bones of other lengths too", function()
    local it = scenes.skeleton(TAIL, true)
    it.animate("Rise", { { 0, "translation", { 0, 1 }, { { 0, 1, 0 }, { 0, 2, 0 } } } })
    it.animate("Wag", { { 1, "rotation", { 0, 1 }, { { 0, 0, 0, 1 }, { 0, HALF, 0, HALF } } } })
    local path, longer = it.file(), character { TAIL[1], TAIL[2], { "Tip", 2, { 0, 0, 5 } } }
    support.assert_close({ 1, 2, 5 }, longer:play(path):joint("Tip").position(1), 1e-5)
    support.assert_close(
      { 6, 1, 0 },
      longer:play { path, take = "wag" }:joint("Tip").position(1),
      1e-5
    )
    for expected, fails in pairs {
      ["no clip named 'Run'"] = longer:play { path, take = "Run" },
      ["the mesh has no skeleton"] = support.plane(1):play(path),
      ["pair the joints in 'map'"] = character(scenes.person(MIXAMO, WORDS, {})):play(path),
    } do
      support.assert_fails(function()
        fails:stats()
      end, "scene.glb", expected)
    end
  end)

  it("gives a real character the poses of its own clips", function()
    for name, clip in pairs {
      ["characters/Fox.glb"] = "Run",
      ["characters/maya_kenney_character_7700_binary.fbx"] = "Take 001",
      ["people/gdquest_mannequiny.glb"] = "run",
      ["people/quaternius_suit.fbx"] = "Man_Run",
    } do
      local mesh = tousle.mesh(support.data(name))
      local other = mesh:play { support.data(name), take = clip }
      measured.assert_bounds(mesh:play(clip):at(0.3):stats().bounds, other:at(0.3))
    end
  end)
end)
