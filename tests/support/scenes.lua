-- Scene files with skeletons and cameras, written here from the formats' descriptions.
-- A joint is { name, parent, offset }, where the parent is an earlier joint's number or false.

local json = require "dkjson"
local measured = require "support.measured"
local samples = require "support.samples"

local scenes = {}

local COMPONENTS = { i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126 }
local SHAPES = { "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4" }

-- A glTF document with a method to add accessors, and one to write it.
function scenes.gltf(document)
  local buffer, it = "", { document = document }
  document.asset, document.accessors, document.bufferViews = { version = "2.0" }, {}, {}
  function it.view(bytes, stride)
    local view = { buffer = 0, byteOffset = #buffer, byteLength = #bytes, byteStride = stride }
    table.insert(document.bufferViews, view)
    buffer = buffer .. bytes .. ("\0"):rep(-#bytes % 4)
    return #document.bufferViews - 1
  end
  -- `more` overrides the accessor's members, and false removes one.
  function it.add(kind, values, more)
    local accessor = {
      bufferView = it.view(samples.pack(kind, values)),
      componentType = COMPONENTS[kind],
      type = SHAPES[type(values[1]) == "table" and #values[1] or 1],
      count = #values,
    }
    for key, value in pairs(more or {}) do
      accessor[key] = value or nil
    end
    table.insert(document.accessors, accessor)
    return #document.accessors - 1
  end
  -- Each channel is { node, path, times, values, interpolation }; a table for the node is a target.
  function it.animate(name, channels)
    local animation = { name = name, samplers = {}, channels = {} }
    for index, own in ipairs(channels) do
      local target = type(own[1]) == "table" and own[1] or { node = own[1] }
      local output = type(own[4]) == "number" and own[4] or it.add("f32", own[4])
      target.path = own[2]
      animation.channels[index] = { sampler = index - 1, target = target }
      animation.samplers[index] =
        { input = it.add("f32", own[3]), output = output, interpolation = own[5] }
    end
    document.animations = document.animations or {}
    table.insert(document.animations, animation)
  end
  function it.bytes()
    document.buffers = { { byteLength = #buffer } }
    local text = json.encode(document)
    text = text .. (" "):rep(-#text % 4)
    return "glTF"
      .. samples.pack("u32", { 2, 28 + #text + #buffer, #text })
      .. ("JSON" .. text)
      .. (samples.pack("u32", #buffer) .. "BIN\0" .. buffer)
  end
  function it.file(name)
    return measured.file(name or "scene.glb", it.bytes())
  end
  return it
end

-- A person facing +Z, with the ankles 0.1 up. `names` has the hips, spine, neck and head, then the
-- upper arm, lower arm, hand, upper leg, lower leg and foot, with a % for each of the two `sides`.
function scenes.person(names, sides, shape)
  local words, size, droop = {}, shape.size or 1, math.rad(shape.droop or 0)
  for word in names:gmatch("[^,]+") do
    words[#words + 1] = word
  end
  local leg, arm, joints = shape.leg or 0.4, shape.arm or 0.3, {}
  local function add(name, parent, x, y)
    joints[#joints + 1] = { name, parent, { x * size, y * size, 0 } }
    return #joints
  end
  add(words[1], false, 0, 2 * leg + 0.15)
  add(words[4], add(words[3], add(words[2], 1, 0, 0.2), 0, 0.3), 0, 0.1)
  for side, sign in ipairs { 1, -1 } do
    local function name(index)
      return (words[index]:gsub("%%", sides[side]))
    end
    local x, y = sign * arm * math.cos(droop), -arm * math.sin(droop)
    add(name(7), add(name(6), add(name(5), 2, sign * 0.2, 0.25), x, y), x, y)
    add(name(10), add(name(9), add(name(8), 1, sign * 0.1, -0.05), 0, -leg), 0, -leg)
  end
  return joints
end

-- Where each joint is, with none turned.
local function places_of(joints)
  local places = {}
  for index, joint in ipairs(joints) do
    places[index] =
      samples.shifted({ places[joint[2]] or { 0, 0, 0 } }, joint[3][1], joint[3][2], joint[3][3])[1]
  end
  return places
end

local function shift(x, y, z)
  return { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1 }
end

-- Joint n is node n - 1. Unless it is `bare`, each has a small triangle skinned to it.
function scenes.skeleton(joints, bare)
  local nodes, points, holders, weights, binds, numbers = {}, {}, {}, {}, {}, {}
  for index, place in ipairs(places_of(joints)) do
    local joint, parent = joints[index], nodes[joints[index][2]]
    nodes[index], numbers[index] = { name = joint[1], translation = joint[3] }, index - 1
    if parent then
      parent.children = parent.children or {}
      table.insert(parent.children, index - 1)
    end
    binds[index] = shift(-place[1], -place[2], -place[3])
    local corners = { { 0, 0, 0 }, { 0.01, 0, 0 }, { 0, 0.01, 0 } }
    for _, point in ipairs(samples.shifted(corners, place[1], place[2], place[3])) do
      table.insert(points, point)
      holders[#points], weights[#points] = { index - 1, 0, 0, 0 }, { 1, 0, 0, 0 }
    end
  end
  local it = scenes.gltf { nodes = nodes }
  if bare then return it end
  local attributes = {
    POSITION = it.add("f32", points),
    JOINTS_0 = it.add("u8", holders),
    WEIGHTS_0 = it.add("f32", weights),
  }
  it.document.meshes = { { primitives = { { attributes = attributes } } } }
  it.document.skins = { { joints = numbers, inverseBindMatrices = it.add("f32", binds) } }
  table.insert(nodes, { name = "Skin", mesh = 0, skin = 0 })
  return it
end

-- Each frame, a second long, has the root's `position`, and degrees about X, Y and Z by joint number.
function scenes.bvh(joints, frames)
  local lines, order = { "HIERARCHY" }, {}
  local function write(index)
    local joint = joints[index]
    order[#order + 1] = index
    table.insert(lines, ("%s %s\n{"):format(joint[2] and "JOINT" or "ROOT", joint[1]))
    table.insert(lines, "OFFSET " .. table.concat(joint[2] and joint[3] or { 0, 0, 0 }, " "))
    local places = joint[2] and "3" or "6 Xposition Yposition Zposition"
    table.insert(lines, "CHANNELS " .. places .. " Xrotation Yrotation Zrotation")
    for child, other in ipairs(joints) do
      if other[2] == index then write(child) end
    end
    table.insert(lines, "}")
  end
  write(1)
  table.insert(lines, ("MOTION\nFrames: %d\nFrame Time: 1"):format(#frames))
  for _, frame in ipairs(frames) do
    local values = { table.concat(frame.position or joints[1][3], " ") }
    for _, index in ipairs(order) do
      table.insert(values, table.concat(frame[index] or { 0, 0, 0 }, " "))
    end
    table.insert(lines, table.concat(values, " "))
  end
  return measured.file("capture.bvh", table.concat(lines, "\n") .. "\n")
end

local SECOND = 46186158000

-- FBX as text. Returns its builder. `settings` are numbers by name, such as UnitScaleFactor.
function scenes.fbx(settings)
  local objects, links, it = {}, {}, {}
  local function properties(values)
    local lines = {}
    for name, value in pairs(values) do
      local kind = type(value) == "table" and "Vector3D"
        or (name:find("Axis") or name:find("Mode$") or name == "GateFit") and "int"
        or name:find("^Local") and "KTime"
        or "double"
      value = type(value) == "table" and table.concat(value, ",") or ("%.12g"):format(value)
      lines[#lines + 1] = ('P: "%s", "%s", "", "A",%s\n'):format(name, kind, value)
    end
    return "Properties70:  {\n" .. table.concat(lines) .. "}\n"
  end
  local function array(name, values)
    return ("%s: *%d {\na: %s\n}\n"):format(name, #values, table.concat(values, ","))
  end
  function it.link(child, parent, property)
    local text = property and 'C: "OP",%d,%d, "%s"\n' or 'C: "OO",%d,%d\n'
    links[#links + 1] = text:format(child, parent, property)
  end
  local function object(kind, name, class, body, parent, property)
    objects[#objects + 1] = ('%s: %d, "%s", "%s" {\n%s}\n'):format(
      kind,
      #objects + 1,
      name,
      class,
      body
    )
    if parent then it.link(#objects, parent, property) end
    return #objects
  end
  function it.model(name, parent, values, class)
    return object("Model", "Model::" .. name, class or "LimbNode", properties(values), parent or 0)
  end
  function it.camera(name, values, lens)
    local model = it.model(name, 0, values, "Camera")
    object("NodeAttribute", "NodeAttribute::", "Camera", properties(lens), model)
    return model
  end
  -- A triangle on a model, held wholly by a joint; with both matrices of its binding.
  function it.skin(model, points, joint, transform, link)
    local body = array("Vertices", points) .. array("PolygonVertexIndex", { 0, 1, -3 })
    local geometry = object("Geometry", "Geometry::", "Mesh", body, model)
    local skin = object("Deformer", "Deformer::", "Skin", "Version: 101\n", geometry)
    body = array("Indexes", { 0, 1, 2 }) .. array("Weights", { 1, 1, 1 })
    body = body .. array("Transform", transform) .. array("TransformLink", link)
    it.link(joint, object("Deformer", "SubDeformer::", "Cluster", body, skin))
  end
  -- Each curve is { model, property, value at 0 s, value at 1 s }. With none, the take is empty.
  function it.take(name, curves)
    local span = properties { LocalStop = curves[1] and SECOND or 0 }
    local stack = object("AnimationStack", "AnimStack::" .. name, "", span)
    local layer = object("AnimationLayer", "AnimLayer::Base", "", "Version: 1\n", stack)
    for _, curve in ipairs(curves) do
      local node = object("AnimationCurveNode", "AnimCurveNode::", "", properties {}, layer)
      it.link(node, curve[1], curve[2])
      for axis, letter in ipairs { "X", "Y", "Z" } do
        local keys = array("KeyTime", { 0, ("%.0f"):format(SECOND) })
          .. array("KeyValueFloat", { curve[3][axis], curve[4][axis] })
        object("AnimationCurve", "AnimCurve::", "", keys, node, "d|" .. letter)
      end
    end
  end
  function it.bytes()
    local text = "; FBX 7.4.0 project file\nFBXHeaderExtension:  {\nFBXVersion: 7400\n}\n"
      .. "GlobalSettings:  {\n%s}\nObjects:  {\n%s}\nConnections:  {\n%s}\n"
    return text:format(properties(settings), table.concat(objects), table.concat(links))
  end
  function it.file()
    return measured.file("scene.fbx", it.bytes())
  end
  return it
end

return scenes
