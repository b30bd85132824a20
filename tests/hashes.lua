-- Prints a digest of each kind of result: operators, styles, scripts' maths, pictures, and files read
-- and written. Two builds must print the same, whatever their compiler, Lua, processor or system.

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local calls = require "checks.every_operator"
local core = require "tousle.native"
local library = require "tousle.script.library"
local scenes = require "support.scenes"
local support = require "support"
local tousle = require "tousle"
local util = require "tousle.util"

require("tousle.errors").on_warning = function() end

local folder = support.folder()

local function as_file(extension)
  return function(value)
    value:save(folder .. "/value." .. extension)
    return core.digest(support.read(folder .. "/value." .. extension))
  end
end

local DIGESTS = {
  cards = as_file("obj"),
  state = as_file("state"),
  scalp = function(scalp)
    return scalp:guides({ count = 50 }):hash()
  end,
  atlas = function(atlas)
    return atlas:map("color"):hash() .. atlas:map("normal"):hash()
  end,
}

local function show(name, value)
  value = value._node.animated and value:at(0.1) or value
  print(name, (DIGESTS[value._node.type] or value.hash)(value))
end

for _, call in ipairs(calls(300)) do
  show(call.name, (call.make()))
end

local head = tousle.mannequin()
for _, name in ipairs(util.sorted_keys(library.files("styles"))) do
  show(name, tousle.styles[name](head, { count = 500 }).hair)
end

local guides = head:scalp({ hairline = "round" }):guides({ count = 40 }):comb({}):drape {}
for _, name in ipairs(util.sorted_keys(library.files("presets"))) do
  show(name, guides:attach(head:play "walk"):simulate({ preset = name }):at(0.5))
end

tousle.op.define {
  name = "sag",
  doc = "Lower the tips.",
  input = "hair",
  each_strand = function(points)
    for _, p in ipairs(points) do
      p.y = p.y - 0.01 * p.along ^ 2 * math.sin(points.id)
    end
  end,
}
local ripple = tousle.field.fn(function(p)
  return p.id % 3 + p.u * p.along * math.sin(40 * p.x)
end, { per = "point" })
show("lua", guides:sag({}):paint { attribute = "ripple", value = ripple })

-- Scripts' maths, to the last bit. LuaJIT multiplies out whole powers, so these are fractions.
local function show_function(name, work)
  local results = {}
  for step = 1, 2000 do
    results[step] = ("%.99g"):format(work(step / 2001)) -- whole, as LuaJIT rounds ties its own way
  end
  print(name, core.digest(table.concat(results, " ")))
end
for _, name in ipairs(util.words "sin cos tan asin acos atan exp log") do
  local scale = name:find("^a") and 1 or 50
  for _, source in ipairs { { "math.", math }, { "tousle.math.", tousle.math } } do
    show_function(source[1] .. name, function(x)
      return source[2][name](scale * x)
    end)
  end
end
show_function("power", function(x)
  return (9 * x) ^ (40 * x - 7)
end)
show_function("numbers", function(x)
  return tonumber(("%.12e"):format(x * 1e-300)) + tonumber(("%.3f"):format(x / 8)) * 1e-300
end)

-- Each file in a folder, by name.
local function show_files(name, path)
  local names = core.list(path)
  table.sort(names)
  for _, file in ipairs(names) do
    if core.stat(path .. "/" .. file) == "folder" then
      show_files(name .. "/" .. file, path .. "/" .. file)
    else
      print(name .. "/" .. file, core.digest(support.read(path .. "/" .. file)))
    end
  end
end

local hair = tousle.styles.wavy(head, { count = 300 }).hair
local body = head:play "shake"
local sim = guides:attach(body):simulate {}
local moving = hair:follow(sim)

local pictures = support.folder()
tousle.render({ head, guides }, pictures .. "/guides.png", { size = 96 })
tousle.render(
  { body, moving },
  pictures .. "/blur.png",
  { size = 48, frames = 5, blur = { samples = 2 } }
)

-- Every format that is written, and what is then read from it.
local files = support.folder()
for _, extension in ipairs(util.words "abc data hair obj ply tfx tousle usda") do
  local path = files .. "/hair." .. extension
  hair:resample({ points = 16 }):save(path)
  show("read " .. extension, tousle.hair(path))
end
for _, extension in ipairs(util.words "abc tousle usda") do
  moving:save(files .. "/moving." .. extension, { frames = { 2, 3 } })
  show("read moving " .. extension, tousle.hair(files .. "/moving." .. extension))
end

local game = { triangles = 600, resolution = 128 }
local cards = hair:cards(game)
local rigged = cards:bones({ count = 8 }):springs { fit = sim, seconds = 0.25 }
rigged:follow(sim):save(files .. "/cards.fbx", { frames = { 1, 4 } })
rigged:sway({ fit = sim, seconds = 0.25 }):save(files .. "/cards.glb")
cards:decimate({ triangles = 200 }):save(files .. "/cards.usda")
for _, name in ipairs { "braid", "afro" } do
  show(name .. " forms", tousle.styles[name](head, { count = 3000 }).hair:cards(game))
end
tousle.render({ head, cards }, pictures .. "/cards.png", { size = 64 })
show_files("picture", pictures)
show_files("file", files)

for _, name in ipairs(util.words "float.tif piz.exr progressive.jpg rle.tga") do
  print("read " .. name, tousle.image("tests/support/maps/" .. name):hash())
end
show("read glb", tousle.mesh(files .. "/cards.glb"))

-- Other libraries work these out: assimp, OpenSubdiv and meshoptimizer.
local fbx, joint, curves = scenes.fbx { UnitScaleFactor = 1 }, nil, {}
for index = 1, 40 do
  local turn = { 7.3 * index, 50 - 3.1 * index, 11.7 * index }
  joint =
    fbx.model("j" .. index, joint, { ["Lcl Rotation"] = turn, ["Lcl Translation"] = { 1, 2, 3 } })
  curves[index] = { joint, "Lcl Rotation", turn, { turn[2], turn[3], turn[1] } }
end
local bound = { 0.6, 0.8, 0, 0, -0.8, 0.6, 0, 0, 0, 0, 1, 0, 0.3, 0.7, 0.9, 1 }
fbx.skin(fbx.model("skin", 0, {}, "Mesh"), { 0, 0, 0, 1, 0, 0, 0, 1, 0 }, joint, bound, bound)
fbx.take("turn", curves)
show("read fbx", tousle.mesh(support.write(folder .. "/chain.fbx", fbx.bytes())):play { 1 })

local ball = support.sphere(0.1, 11)
show("limit surface", ball:subdivide { spacing = 0.01 })
show(
  "modelled",
  ball:move({ translate = { 0, 0.15, -0.1 } }):cards({ body = head }):decimate { triangles = 90 }
)
