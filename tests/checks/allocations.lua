-- Grooms, simulates, makes cards, draws, saves and loads, and first runs each kernel that this calls
-- again and again with one more of its allocations succeeding. Each failure must be reported and
-- leave no file, and at the end no block may be left. `make sanitize` runs this too, which sees all other memory.

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local core = require "tousle.native"
local samples = require "support.samples"
local support = require "support"
local tousle = require "tousle"
local util = require "tousle.util"

local field, folder = tousle.field, support.folder()
local most_calls = tousle.arg("calls", 1) -- of each kernel
local calls, failed, wrong = {}, 0, {}

tousle.configure { threads = 1 }
require("tousle.errors").on_warning = function() end

local function listing(path)
  path = path or folder
  local count = core.stat(path) == "file" and 1 or 0
  for _, entries in ipairs { core.list(path), core.list(path, true) } do
    for _, entry in ipairs(entries) do
      count = count + listing(path .. "/" .. entry)
    end
  end
  return count
end

-- These add to a file that is open, or move one, so they cannot be run twice. The last part covers them.
local function writes_on(...)
  for _, argument in ipairs { ... } do
    local kind = core.type_of(argument) or ""
    if kind == "output" or kind:find("writer") then return true end
    if type(argument) == "table" and argument.backup then return true end
  end
end

local function fail_each(name, make, ...)
  for allowed = 0, math.huge do
    local files, job = listing(), make(...)
    core.fail_after(allowed)
    local ok, message = job:finish()
    core.fail_after()
    if ok then break end
    failed = failed + 1
    local fault = not message:find("memory") and message or listing() > files and "left a file"
    if fault then
      wrong[#wrong + 1] = ("%s, allocation %d: %s"):format(name, allowed + 1, fault)
      break
    end
  end
end

local watching = true
for name, make in pairs(core) do
  if
    type(make) == "function"
    and name ~= "is_job"
    and name ~= "type_of"
    and name ~= "fail_after"
  then
    local function pass(arguments, job, ...)
      if not watching or not core.is_job(job) then return job, ... end
      calls[name] = (calls[name] or 0) + 1
      if calls[name] <= most_calls and not writes_on(util.unpack(arguments)) then
        fail_each(name, make, util.unpack(arguments))
      end
      return job
    end
    local function watched(...)
      return pass({ ... }, make(...))
    end
    core[name] = watched
    for _, operator in ipairs(require("tousle.graph.op").all) do
      if operator.evaluate == make then operator.evaluate = watched end
    end
  end
end

local function path(extension)
  return folder .. "/file." .. extension
end

-- Returns `{ name, write, path }` for each file that it saved.
local function work()
  local saves = {}
  local head = support.sphere(0.1, 8)
  local scalp = head:scalp { mask = field.plane():above(0.02) }
  local guides =
    scalp:guides({ count = 9, points = 5, length = 0.1 }):comb({ parting = "left" }):drape {}
  local hair = guides
    :grow({ count = 24, points = 9 })
    :length({ scale = field.random(0.8, 1) })
    :clump({ size = 0.08 })
    :curl({ pitch = 0.2 })
    :scraggle({})
    :color({})
    :push_out {}
  local body = head:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 200, 0 } } }
  local goal = guides:attach(body)
  local sim = goal:simulate { wind = { velocity = { 1, 0, 0 } } }
  local fixed =
    sim:blend({ goal, weight = 0.5 }):hierarchy({ levels = 2 }):offset { tip = { 0, 0.01, 0 } }
  local moving = hair:follow(fixed)
  moving:at(0.02):stats()

  local tiles = {}
  for _, name in ipairs(require("tousle.game.tiles").NAMES) do
    tiles[name] = guides:width { root = 0.02 }
  end
  local atlas = tousle.atlas { size = 128, tiles = tiles }
  local cards = hair:cards { triangles = 60, atlas = atlas }
  guides:cards({ count = 2, triangles = 12, atlas = atlas }):decimate({ triangles = 8 }):stats()
  cards:bones({}):sway({}):stats()
  local rules = require("tousle.game.policy").GUIDES -- so that this little hair is baked
  rules.most_guides = 0
  local baked = hair:cards { triangles = 60, resolution = 128, spread = 1 }
  local pictures = tousle.atlas { alpha = atlas:map "alpha", layout = { dense = { 0, 0, 1, 1 } } }
  baked:merge(baked:texture(pictures)):stats()

  local frames = { frames = { 0, 1 }, fps = 100 }
  local function save(value, extension, options)
    local function write()
      value:save(path(extension), options)
    end
    saves[#saves + 1] = { value._node.type .. " as ." .. extension, write, path(extension) }
    write()
    return path(extension)
  end

  for _, extension in ipairs { "hair", "tfx", "data", "obj" } do
    tousle.hair(save(hair:resample { points = 4 }, extension)):stats()
  end
  for _, extension in ipairs { "tousle", "abc", "usda" } do
    tousle.hair(save(moving, extension, frames)):at(0.005):stats()
    tousle.mesh(save(body, extension, frames)):at(0.005):stats()
  end
  tousle.mesh(save(support.plane(1), "obj")):subdivide({}):stats()
  tousle.mesh(support.write(path("ply"), samples.ply("ascii"))):stats()
  tousle.mesh(support.write(path("glb"), samples.glb())):play("Lift"):at(0.5):stats()
  head:play({ support.write(path("bvh"), samples.BVH), joint = "Head" }):at(0.5):stats()
  goal:simulate({ from = save(sim:at(0.01):state(), "state") }):at(0.02):stats()
  save(cards, "glb")
  tousle.render({ head, hair, cards }, path("png"), { size = 8, quality = "draft" })
  tousle.image(path("png")):stats()
  return saves
end

-- Whole saves, with each allocation failed in turn: the old file stays, with nothing beside it.
local function fail_saves(saves)
  watching = false
  for _, each in ipairs(saves) do
    local name, write, file = util.unpack(each)
    for allowed = 0, math.huge do
      support.write(file, "old")
      local files = listing()
      core.fail_after(allowed)
      local ok, message = pcall(write)
      core.fail_after()
      if ok then break end
      failed = failed + 1
      if listing() > files then collectgarbage() end -- which closes the abandoned file
      local fault = not message:find("memory") and message
        or support.read(file) ~= "old" and "changed the old file"
        or listing() > files and "left a file"
      if fault then
        wrong[#wrong + 1] = ("saving %s, allocation %d: %s"):format(name, allowed + 1, fault)
        break
      end
    end
  end
  return #saves
end

local blocks = core.fail_after()
local saves = fail_saves(work())
require("tousle.graph.cache").clear()
if support.luajit then rawget(_G, "jit").flush() end -- compiled code holds on to closures
for _ = 1, 4 do
  collectgarbage()
end
blocks = core.fail_after() - blocks
if blocks ~= 0 then wrong[#wrong + 1] = blocks .. " blocks leaked" end

local kernels = 0
for _ in pairs(calls) do
  kernels = kernels + 1
end
print(("failed %d allocations in %d kernels and %d saves"):format(failed, kernels, saves))
assert(#wrong == 0, table.concat(wrong, "\n"))
