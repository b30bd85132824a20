-- The outputs of a bake, for each cell and shot. Each has a key, a record and a function that makes
-- it, so the planner, a worker and a farm job all decide what is stale by one rule.

local cell = require "tousle.shots.cell"
local core = require "tousle.native"
local delivery = require "tousle.shots.delivery"
local measures = require "tousle.shots.measures"
local pictures = require "tousle.shots.pictures"
local process = require "tousle.system.process"
local simulation = require "tousle.shots.simulation"
local util = require "tousle.util"

local products = {}

---@class tousle.Product
---@field what string as the table names it
---@field record string
---@field key string
---@field make fun(progress: fun(fraction: number)): table, string[]? its record's data and its files
---@field wanting? fun(record: tousle.Record): boolean it is current, but more can be made of it now

---The folder of a shot's deliveries and pictures.
---@param shot tousle.Shot
---@return string
function products.folder(shot)
  return shot.folder or ("shots/" .. shot.stem)
end

---The name of a record of a shot, or of one rig in it.
---@param shot tousle.Shot
---@param rig? tousle.Rig
---@param name string
---@return string
function products.record(shot, rig, name)
  return ("records/%s/%s%s"):format(products.folder(shot), rig and rig.stem .. "." or "", name)
end

---@param ... string
---@return string
local function digest(...)
  return core.digest(table.concat({ ... }, " "))
end

---A digest of what follows a cell's guides, as groomed.
---@param one tousle.Cell
---@return string
local function driven(one)
  return table.concat(util.map(cell.DRIVEN, function(kind)
    return one.rig[kind] and one:trace(one.rig[kind]) or "-"
  end))
end

---A digest of what a rig's `finish` does, apart from what it is given.
---@param one tousle.Cell
---@return string
local function finish(one)
  return one.rig.finish and one.rig.hair and one:trace(one:finished(one.rig.hair:follow(one.goal)))
    or ""
end

---A digest of all that can be seen of a cell.
---@param one tousle.Cell
---@return string
function products.look(one)
  return digest(one:key(), one:trace(one:values().guides), driven(one), finish(one))
end

---@param one tousle.Cell
---@return string
local function limits_of(one)
  return one:digest {
    measures.limits(one),
    one.rig.hair and one.sequence.options.checked_hairs or false,
  }
end

---A digest of the camera, if the cell is measured through it.
---@param one tousle.Cell
---@return string
local function camera_of(one)
  return one.rig.hair and one.shot.camera and one:digest(pictures.settings(one.sequence, one.shot))
    or ""
end

---A digest of each of a cell's inputs, those that come after the simulation included.
---@param one tousle.Cell
---@return table<string, string>
function products.inputs(one)
  local inputs = one:inputs()
  inputs.fixes, inputs.hair = one:trace(one:values().guides), driven(one) .. finish(one)
  inputs.limits, inputs.camera = limits_of(one), camera_of(one)
  return inputs
end

---A cell's products in order: its cache, its measurements, its deliveries.
---@param one tousle.Cell
---@param interval? number seconds between checkpoints
---@return tousle.Product[]
function products.of_cell(one, interval)
  local rig, shot, look = one.rig, one.shot, products.look(one)
  local list = {
    {
      what = "cache",
      record = "cache/" .. one:key(),
      key = one:key(),
      make = function(progress)
        return { resumed = simulation.bake(one, interval or math.huge, progress) }
      end,
    },
    {
      what = "review",
      record = products.record(shot, rig, "check"),
      key = digest(look, limits_of(one), camera_of(one)),
      make = function()
        local data = { cache = one:key(), inputs = products.inputs(one), frames = one.frames }
        return util.merge(data, measures.take(one)), {}
      end,
    },
  }
  for _, order in ipairs(shot.folder and {} or one.sequence.options.deliver) do
    local traced = order.as == "guides" and one:trace(one:values().guides) or look
    local name = ("%s-%s"):format(order.as, delivery.folder(order)):gsub("%-$", "")
    list[#list + 1] = {
      what = "delivery",
      record = products.record(shot, rig, name),
      key = digest(
        traced,
        one:digest { order, one.sequence.options.shutter or false, delivery.shaders(order) }
      ),
      make = function()
        return {}, delivery.write(one, order, products.folder(shot))
      end,
    }
  end
  return list
end

---@param record tousle.Record
---@return boolean
local function lacks_movie(record)
  for file in pairs(record.files) do
    if file:find("%.mp4$") then return false end
  end
  return process.find("ffmpeg") ~= nil
end

---The frame at which each cell breaks a limit worst.
---@param cells tousle.Cell[]
---@return integer[]
local function suspects(cells)
  local frames = {}
  for _, one in ipairs(cells) do
    local record = one.store:get(products.record(one.shot, one.rig, "check")) or {}
    for _, peak in ipairs(measures.broken(record.peaks)) do
      frames[peak.frame] = true
    end
  end
  return util.sorted_keys(frames)
end

---@param takes tousle.Cell[][]
---@return string look
---@return string limits
local function seen(takes)
  local first = takes[1][1]
  local looks, limits = { first:digest(pictures.settings(first.sequence, first.shot)) }, {}
  for _, cells in ipairs(takes) do
    for _, one in ipairs(cells) do
      looks[#looks + 1], limits[#limits + 1] = products.look(one), limits_of(one)
    end
  end
  return digest(table.concat(looks)), digest(table.concat(limits))
end

---The key of a movie.
---@param look string
---@param one tousle.Cell
---@return string
local function blurred(look, one)
  return one.shot.blur and digest(look, one:digest(one.shot.blur)) or look
end

---A shot's contact sheet, and its playblast if that is wanted.
---@param cells tousle.Cell[]
---@param playblast? boolean
---@return tousle.Product[]
function products.of_shot(cells, playblast)
  local shot, look, limits = cells[1].shot, seen { cells }
  local folder = products.folder(shot)
  return {
    {
      what = "sheet",
      record = products.record(shot, nil, "sheet"),
      key = digest(look, limits),
      make = function()
        return { look = look }, pictures.sheet(cells, folder, suspects(cells))
      end,
    },
    playblast and {
      what = "playblast",
      record = products.record(shot, nil, "playblast"),
      key = blurred(look, cells[1]),
      wanting = lacks_movie,
      make = function(progress)
        return { look = look }, pictures.playblast(cells, folder, progress)
      end,
    } or nil,
  }
end

---@param shot tousle.Shot that the takes are of
---@param takes tousle.Cell[][]
---@return tousle.Product[]
function products.of_wedge(shot, takes)
  local folder = "wedges/" .. shot.stem
  return {
    {
      what = "wedge",
      record = ("records/%s/wedge"):format(folder),
      key = blurred(seen(takes), takes[1][1]),
      wanting = lacks_movie,
      make = function(progress)
        return {}, pictures.wedge(takes, folder, progress)
      end,
    },
  }
end

return products
