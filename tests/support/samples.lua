-- Small character files, written here from the formats' descriptions and not by Tousle.

local json = require "dkjson"

local samples = {}

-- Bytes, little-endian unless `big`. LuaJIT has no string.pack.

local function whole(value, size, big)
  local bytes = {}
  for index = 1, size do
    bytes[big and size + 1 - index or index] = string.char(value % 256)
    value = math.floor(value / 256)
  end
  return table.concat(bytes)
end

local function real(value, size, big)
  local bias, scale = size == 4 and 127 or 1023, size == 4 and 2 ^ 23 or 2 ^ 52
  local magnitude, exponent = math.abs(value), bias
  while magnitude >= 2 or (magnitude < 1 and exponent > 0) do
    exponent = exponent + (magnitude >= 2 and 1 or -1)
    magnitude = magnitude >= 2 and magnitude / 2 or magnitude * 2
  end
  local fraction = value == 0 and 0 or math.floor((magnitude - 1) * scale + 0.5)
  local low = 256 ^ (size - 2)
  local top = (value < 0 and 32768 or 0) + exponent * scale / low + math.floor(fraction / low)
  local bytes = whole(math.floor(fraction % low), size - 2) .. whole(math.floor(top), 2)
  return big and bytes:reverse() or bytes
end

local function flatten(values, into)
  for _, value in ipairs(type(values) == "table" and values or { values }) do
    if type(value) == "table" then
      flatten(value, into)
    else
      into[#into + 1] = value
    end
  end
  return into
end

-- Numbers, in lists nested to any depth, as a type such as "i32" or "f64".
function samples.pack(kind, values, big)
  local size, parts = math.floor(kind:sub(2) / 8), flatten(values, {})
  for index, value in ipairs(parts) do
    parts[index] = (kind:find("^f") and real or whole)(value, size, big)
  end
  return table.concat(parts)
end

local pack = samples.pack

samples.SQUARE = { { 0, 0, 0 }, { 1, 0, 0 }, { 1, 0, -1 }, { 0, 0, -1 } }

function samples.shifted(points, x, y, z)
  local moved = {}
  for index, point in ipairs(points) do
    moved[index] = { point[1] + x, point[2] + y, point[3] + z }
  end
  return moved
end

function samples.obj(points, faces)
  local lines = {}
  for _, point in ipairs(points) do
    lines[#lines + 1] = ("v %.9g %.9g %.9g\n"):format(point[1], point[2], point[3])
  end
  return table.concat(lines) .. (faces or "f 1 2 3 4\n")
end

-- The square, with UVs and with properties and an element that a reader must skip.
function samples.ply(encoding)
  local parts = {
    "ply\nformat " .. encoding .. " 1.0\ncomment a square\nelement vertex 4\n",
    "property float x\nproperty float y\nproperty double z\nproperty uchar red\n",
    "property float s\nproperty float t\nelement edge 1\nproperty list uchar short ends\n",
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n",
  }
  local function add(kind, values, ends_line)
    parts[#parts + 1] = encoding == "ascii"
        and table.concat(values, " ") .. (ends_line and "\n" or " ")
      or pack(kind, values, encoding == "binary_big_endian")
  end
  for _, point in ipairs(samples.SQUARE) do
    add("f32", { point[1], point[2] })
    add("f64", { point[3] })
    add("u8", { 255 })
    add("f32", { point[1], 0 - point[3] }, true)
  end
  add("u8", { 2 })
  add("i16", { 0, -1 }, true)
  add("u8", { 4 })
  add("i32", { 0, 1, 2, 3 }, true)
  return table.concat(parts)
end

function samples.pc2(frames, start, step)
  return "POINTCACHE2\0"
    .. pack("i32", { 1, #frames[1] })
    .. pack("f32", { start, step })
    .. pack("i32", #frames)
    .. pack("f32", frames)
end

function samples.mdd(frames, times)
  return pack("i32", { #frames, #frames[1] }, true) .. pack("f32", { times, frames }, true)
end

-- Hips that step along X and turn 90 degrees about Y in a second, under a head that then nods.
samples.BVH = [[
HIERARCHY
ROOT Hips
{
	OFFSET 0 0 0
	CHANNELS 6 Xposition Yposition Zposition Zrotation Yrotation Xrotation
	JOINT rig:Head
	{
		OFFSET 0 50 10
		CHANNELS 3 Zrotation Xrotation Yrotation
		End Site
		{
			OFFSET 0 20 0
		}
	}
}
MOTION
Frames: 3
Frame Time: 1.0
5 100 0 0 0 0 0 0 0
25 100 0 0 90 0 0 0 0
25 100 0 0 90 0 0 90 0
]]

-- A square on two joints of one name, with a morph target. Its far edge is held by a joint a metre
-- along -Z, with weights that add up to a half. Returns the document and its buffer.
function samples.gltf_parts()
  local document = { asset = { version = "2.0" }, accessors = {}, bufferViews = {} }
  local buffer = ""
  local function accessor(kind, shape, values)
    local bytes = pack(kind, values)
    local view = { buffer = 0, byteOffset = #buffer, byteLength = #bytes }
    buffer = buffer .. bytes
    table.insert(document.bufferViews, view)
    table.insert(document.accessors, {
      bufferView = #document.bufferViews - 1,
      componentType = ({ f32 = 5126, u16 = 5123 })[kind],
      type = shape,
      count = #values,
    })
    return #document.accessors - 1
  end
  local function bind(z)
    return { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, z, 1 }
  end
  local near, far, full, half = { 0, 0, 0, 0 }, { 1, 0, 0, 0 }, { 1, 0, 0, 0 }, { 0.5, 0, 0, 0 }
  local up, zero, times = { 0, 1, 0 }, { 0, 0, 0 }, accessor("f32", "SCALAR", { 0, 1 })
  local primitive = {
    attributes = {
      POSITION = accessor("f32", "VEC3", samples.SQUARE),
      TEXCOORD_0 = accessor("f32", "VEC2", { { 0, 1 }, { 1, 1 }, { 1, 0 }, { 0, 0 } }),
      JOINTS_0 = accessor("u16", "VEC4", { near, near, far, far }),
      WEIGHTS_0 = accessor("f32", "VEC4", { full, full, half, half }),
    },
    indices = accessor("u16", "SCALAR", { 0, 1, 2, 0, 2, 3 }),
    targets = { { POSITION = accessor("f32", "VEC3", { up, zero, zero, zero }) } },
    material = 0,
  }
  local function clip(name, node, path, output, interpolation)
    return {
      name = name,
      samplers = { { input = times, output = output, interpolation = interpolation } },
      channels = { { sampler = 0, target = { node = node, path = path } } },
    }
  end
  local from, to = { 0, 0, -1 }, { 0, 2, -1 }
  local lift, quarter = accessor("f32", "VEC3", { from, to }), math.sqrt(0.5)
  local turn = accessor("f32", "VEC4", { { 0, 0, 0, 1 }, { 0, quarter, 0, quarter } })
  local eased = accessor("f32", "VEC3", { zero, from, zero, zero, to, zero })
  document.animations = {
    clip("Lift", 2, "translation", lift),
    clip("Hop", 2, "translation", lift, "STEP"),
    clip("Armature|Turn", 1, "rotation", turn),
    clip("Smile", 0, "weights", accessor("f32", "SCALAR", { 0, 1 })),
    clip("Ease", 2, "translation", eased),
  }
  document.meshes = { { name = "Square", primitives = { primitive } } }
  document.materials = { { name = "Peau é" } }
  document.skins =
    { { joints = { 1, 2 }, inverseBindMatrices = accessor("f32", "MAT4", { bind(0), bind(1) }) } }
  document.nodes = {
    { name = "Body", mesh = 0, skin = 0 },
    { name = "Bone", children = { 2 } },
    { name = "Bone", translation = from, children = { 3 } },
    { name = "Tip", translation = { 1, 0, 0 } },
  }
  document.scene, document.scenes = 0, { { nodes = { 0, 1 } } }
  document.buffers = { { byteLength = #buffer } }
  return document, buffer
end

function samples.json(document)
  local order = "asset scene scenes nodes meshes materials skins animations accessors bufferViews "
    .. "buffers name version mesh skin translation children primitives attributes POSITION "
    .. "TEXCOORD_0 JOINTS_0 WEIGHTS_0 indices targets material joints inverseBindMatrices samplers "
    .. "channels input output interpolation sampler target node path bufferView componentType type "
    .. "count buffer byteOffset byteLength uri"
  local keys = {}
  for key in order:gmatch("%S+") do
    keys[#keys + 1] = key
  end
  return json.encode(document, { keyorder = keys })
end

-- `change` may edit the document first.
function samples.glb(change)
  local document, buffer = samples.gltf_parts()
  if change then change(document) end
  local text = samples.json(document)
  text = text .. (" "):rep(-#text % 4)
  return "glTF"
    .. pack("u32", { 2, 28 + #text + #buffer, #text })
    .. ("JSON" .. text)
    .. (pack("u32", #buffer) .. "BIN\0" .. buffer)
end

-- Alembic. A property is { name, type, extent, samples..., scalar = true, meta = "" }, or
-- { name, { properties } } for a compound; its samples are a second apart, from 0. An object is
-- { name, schema, { properties of its schema }, children... }.

local TYPES = { u8 = 1, u32 = 5, i32 = 6, f32 = 10, f64 = 11, text = 12 }

local function counted(text)
  return pack("u32", #text) .. text
end

function samples.abc(objects)
  local parts, size = {}, 16
  local function put(bytes, flag)
    parts[#parts + 1], size = bytes, size + #bytes
    return whole(size - #bytes, 7) .. flag
  end
  local function data(bytes)
    return put(whole(#bytes, 8) .. bytes, "\128")
  end
  local function group(nodes)
    return put(whole(#nodes, 8) .. table.concat(nodes), "\0")
  end
  local function compound(properties)
    local nodes, headers = {}, {}
    for index, it in ipairs(properties) do
      local bits, counts, stored = 8 + 255 * 2 ^ 20, "", {}
      if type(it[2]) == "table" then
        nodes[index] = compound(it[2])
      else
        for sample = 4, #it do
          local bytes = it[2] == "text" and it[sample] .. "\0" or pack(it[2], it[sample])
          stored[#stored + 1] = data(("\0"):rep(16) .. bytes)
          if not it.scalar then stored[#stored + 1] = whole(0, 7) .. "\128" end
        end
        nodes[index], counts = group(stored), pack("u32", #it - 3)
        bits = bits + (it.scalar and 1 or 2) + 16 * TYPES[it[2]] + 4096 * it[3]
      end
      headers[index] = pack("u32", math.floor(bits))
        .. counts
        .. counted(it[1])
        .. counted(it.meta or "")
    end
    nodes[#nodes + 1] = data(table.concat(headers))
    return group(nodes)
  end
  local function object(properties, list, first)
    local nodes, headers = { compound(properties) }, {}
    for index = first, #list do
      local it = list[index]
      local home = ({ Xform_v3 = ".xform", FaceSet_v1 = ".faceset" })[it[2]] or ".geom"
      local own = it.instance and { { ".instanceSource", "text", 1, it.instance, scalar = true } }
      nodes[#nodes + 1] = object(own or { { home, it[3] } }, it, 4)
      headers[#headers + 1] = counted(it[1])
        .. "\255"
        .. counted(own and "isInstance=1" or "schema=AbcGeom_" .. it[2])
    end
    nodes[#nodes + 1] = data(table.concat(headers) .. ("\0"):rep(32))
    return group(nodes)
  end
  local clock = pack("u32", 1) .. pack("f64", 1) .. pack("u32", 1) .. pack("f64", 0)
  local versions = { data(pack("i32", 0)), data(pack("i32", 10808)) }
  local root =
    group { versions[1], versions[2], object({}, objects, 1), data(""), data(clock), data("") }
  return "Ogawa\255\0\1" .. root .. table.concat(parts)
end

-- The properties of a transform with these steps, and one list of channels for each sample.
function samples.xform(steps, ...)
  local values = { ".vals", "f64", #(...), ... }
  values.scalar = true
  return { { ".ops", "u8", #steps, steps, scalar = true }, values }
end

-- Those of the square, clockwise as Alembic has it, and then any more.
function samples.square(...)
  return {
    { "P", "f32", 3, samples.SQUARE },
    { ".faceCounts", "i32", 1, { 4 } },
    { ".faceIndices", "i32", 1, { 3, 2, 1, 0 } },
    ...,
  }
end

-- Those of curves: `form` is their type, wrap and basis.
function samples.curves(form, strands, ...)
  local sizes = {}
  for index, strand in ipairs(strands) do
    sizes[index] = #strand
  end
  return {
    { "P", "f32", 3, strands },
    { "nVertices", "i32", 1, sizes },
    { "curveBasisAndType", "u8", 4, { form, form[3] }, scalar = true },
    ...,
  }
end

return samples
