-- What a snippet may take for granted: the variables that the manual uses without making them, and a
-- sample for each file that it names.

local json = require "dkjson"
local samples = require "support.samples"
local support = require "support"
local tousle = require "tousle"

local world = {}

local makers = {}
world.names = setmetatable(
  { tousle = tousle, cm = tousle.cm, mm = tousle.mm, field = tousle.field },
  {
    __index = function(names, name)
      if not makers[name] then return _G[name] end
      names[name] = makers[name](names)
      return names[name]
    end,
  }
)

-- Each line is some names, and the Lua that makes them.
for names, source in
  ([[
  head = tousle.mannequin()
  character = head:store { scalp, as = "Head" }
  resculpted = head:move { translate = { 0, 0.01, 0 } }
  body walk = head:play "walk"
  jump = head:play "jump"
  hat hood = require("support").sphere(0.3, 12)
  hand = { center = { 0, 0.1, 0.1 }, radius = 0.04, position = path }
  path = tousle.keys { [0] = { 0, 0, 0.2 }, [1] = { 0, 0.1, 0.1 } }
  scalp = head:scalp { hairline = "round" }
  groom = tousle.styles.long(scalp)
  guides = groom.guides
  hair approved other_hair = groom.hair
  brows = tousle.styles.eyebrows(head).hair
  fringe = field.plane { normal = { 0, 0, 1 } }:above(0.05)
  goal moving = guides:attach(body)
  sim take2 take3 windy = goal:simulate {}
  tree = sim:hierarchy { levels = 3 }
  cards = hair:cards { triangles = 1500 }
  scene = { head = head, hair = hair }
]]):gmatch(" +([%w_ ]+) = ([^\n]+)")
do
  for name in names:gmatch("%S+") do
    makers[name] = function(env)
      return assert(load("return " .. source, "=world", "t", env))()
    end
  end
end

-- Variables that mean something else on one page.
world.pages = {
  ["docs/art-direction.md"] = [[
    guides = guides:layer { layer = "tail" }
    other = guides:attach(jump):simulate {}
    hand = hat
  ]],
  ["docs/scalps.md"] = "other = resculpted",
  -- What its reader picks with the mouse.
}

local SCRIPT = [[
local tousle = require "tousle"
local head = tousle.mannequin()
local groom = tousle.styles.bob(head:scalp { hairline = "round" }, { count = tousle.arg("count") and 600 })
local body = head:play "shake"
]]
local STILL = SCRIPT .. "return { body = head, hair = groom.hair }"
local MOVING = SCRIPT
  .. "return { body = body, hair = groom.hair:follow(groom.guides:attach(body):simulate {}) }"
local SEQUENCE = SCRIPT
  .. [[return tousle.sequence {
  rigs = { Queen_Hair = { guides = groom.guides, hair = groom.hair } },
  shots = { { name = "shot01", frames = { 1, 2 }, body = body }, { name = "shot03", frames = { 3, 4 }, body = body } },
}]]

-- The mannequin on one joint, which each of `clips` turns.
local function character(path, scale, clips)
  world.names.head:save(path .. ".obj", { unit = 1 / scale })
  local points, corners, pack = {}, {}, rawget(string, "pack")
  for line in io.lines(path .. ".obj") do
    local x, y, z = line:match("^v (%S+) (%S+) (%S+)")
    local a, b, c, d = line:match("^f (%d+)%S* (%d+)%S* (%d+)%S* (%d+)")
    points[#points + 1] = x and pack("<fff", x, y, z)
    corners[#corners + 1] = a and pack("<I4I4I4I4I4I4", a - 1, b - 1, c - 1, a - 1, c - 1, d - 1)
  end
  local document, buffer = { asset = { version = "2.0" }, accessors = {}, bufferViews = {} }, ""
  local function accessor(component, shape, count, bytes)
    local index = #document.accessors
    document.bufferViews[index + 1] = { buffer = 0, byteOffset = #buffer, byteLength = #bytes }
    document.accessors[index + 1] =
      { bufferView = index, componentType = component, type = shape, count = count }
    buffer = buffer .. bytes
    return index
  end
  local attributes = {
    POSITION = accessor(5126, "VEC3", #points, table.concat(points)),
    JOINTS_0 = accessor(5121, "VEC4", #points, ("\0\0\0\0"):rep(#points)),
    WEIGHTS_0 = accessor(5126, "VEC4", #points, pack("<ffff", 1, 0, 0, 0):rep(#points)),
  }
  local indices = accessor(5125, "SCALAR", 6 * #corners, table.concat(corners))
  local turn = {
    input = accessor(5126, "SCALAR", 2, pack("<ff", 0, 2)),
    output = accessor(5126, "VEC4", 2, pack("<ffffffff", 0, 0, 0, 1, 0, 0.6, 0, 0.8)),
  }
  local identity = pack(("<f"):rep(16), 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
  local bind = accessor(5126, "MAT4", 1, identity)
  document.animations = {}
  for index, name in ipairs(clips) do
    local channel = { sampler = 0, target = { node = 1, path = "rotation" } }
    document.animations[index] = { name = name, samplers = { turn }, channels = { channel } }
  end
  document.meshes = { { primitives = { { attributes = attributes, indices = indices } } } }
  document.nodes = { { name = "Body", mesh = 0, skin = 0 }, { name = "Head" } }
  document.skins, document.scenes =
    { { joints = { 1 }, inverseBindMatrices = bind } }, { { nodes = { 0, 1 } } }
  document.buffers = { { byteLength = #buffer } }
  local text = json.encode(document)
  text = text .. (" "):rep(-#text % 4)
  local header = pack("<c4I4I4I4c4", "glTF", 2, 28 + #text + #buffer, #text, "JSON")
  support.write(path, header .. text .. pack("<I4c4", #buffer, "BIN") .. buffer)
end

local HOLDS_MESH = { obj = true, abc = true, usda = true, tousle = true }
local HOLDS_HAIR = { hair = true, tfx = true, data = true }

-- Writes a sample that suits the line on which `path` is named.
local function make(path, line, page)
  local names, extension = world.names, path:match("%w+$")
  local unit = (line:find('unit = "cm"') or line:find("[ -]unit[ =]cm")) and "cm" or "m"
  local moving = path:find("shot") or path:find("anim") or path:find("body")
  if extension == "lua" then
    support.write(path, line:find("bake") and SEQUENCE or moving and MOVING or STILL)
  elseif extension == "png" then
    support.grey_png(path:gsub("<UDIM>", "1001"), { 1, 0.5, 1 })
  elseif extension == "bvh" then
    support.write(path, samples.BVH)
  elseif extension == "glb" then
    local clips = { "Take" }
    for clip in page:gmatch(':play[ ({]*"([^".]+)"') do
      if not table.concat(clips, "\n"):find(clip, 1, true) then table.insert(clips, clip) end
    end
    character(path, unit == "cm" and 100 or 1, clips)
  elseif HOLDS_MESH[extension] or HOLDS_HAIR[extension] then
    local is_mesh = HOLDS_MESH[extension] and (path:find("head") or path:find("body"))
    local value = is_mesh and names.head:store { names.scalp, as = "scalp" }
      or names.hair:resample { points = 16 }
    moving = moving and extension ~= "obj" and HOLDS_MESH[extension]
    if moving then value = is_mesh and names.body or value:attach(names.body) end
    value:save(path, { unit = unit, frames = moving and { 1, 2 } or nil })
  end
end

-- Makes the files that a snippet reads, unless they are there. `page` is the whole page's text.
function world.provide(snippet, page)
  for line in snippet:gmatch("[^\n]+") do
    local code = line:gsub("%-%- .*", ""):gsub(" # .*", ""):gsub(':save[ (]*%b""', "")
    for path in code:gmatch("[%w_/.<>]*[%w>]%.%l+") do
      local quoted = code:find('"' .. path .. '"', 1, true) or code:find("^%S*tousle ")
      if quoted and not path:find("^[/.]") and not io.open(path) then
        support.shell("mkdir -p " .. support.quote(path:match("^(.*)/") or "."))
        make(path, line, page)
      end
    end
  end
end

return world
