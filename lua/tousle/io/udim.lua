-- UDIM tiles: one picture for each unit square of UV space, numbered 1001 + u + 10 v.

local core = require "tousle.native"
local errors = require "tousle.errors"
local paths = require "tousle.paths"
local script = require "tousle.script"

local udim = {}

local MOST_TILES = 200

---@param path string
---@return string? before the token
---@return string? after it
local function split(path)
  return paths.base(path):match("^(.-)<[Uu][Dd][Ii][Mm]>(.*)$")
end

---Whether a path stands for tiles.
---@param path any
---@return boolean
function udim.is_pattern(path)
  return type(path) == "string" and split(path) ~= nil
end

---@param path string
---@return { number: integer, path: string }[]
local function list(path)
  local before, after = split(path)
  local entries, tiles, seen = core.list(paths.folder(path)), {}, {}
  table.sort(entries)
  for _, entry in ipairs(entries) do
    local digits = entry:match("^1%d%d%d", #before + 1)
    local named = digits and entry:lower() == (before .. digits .. after):lower()
    if named and digits ~= "1000" and not seen[digits] then
      seen[digits] = true
      tiles[#tiles + 1] = { number = tonumber(digits), path = paths.folder(path) .. "/" .. entry }
    end
  end
  return tiles
end

---The tiles that exist, where the path says or else beside the script.
---@param path string with `<UDIM>` in its file's name
---@return { number: integer, path: string }[]
function udim.tiles(path)
  local tiles = list(path)
  if #tiles == 0 and script.folder then tiles = list(script.folder .. "/" .. path) end
  if #tiles == 0 then
    errors.raise(path, "no file has a number from 1001 in place of <UDIM>; check the path")
  elseif #tiles > MOST_TILES then
    errors.raise(path, "stands for %d tiles, and the limit is %d", #tiles, MOST_TILES)
  end
  return tiles
end

return udim
