-- Wavefront OBJ: faces as a mesh, and lines as strands.

local core = require "tousle.native"
local formats = require "tousle.io.formats"
local paths = require "tousle.paths"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local HEAD_BYTES = 65536 -- of a file, in which its materials are looked for

---@param file tousle.File
---@param unit? number metres per unit, if it is to be applied while reading
---@return any
---@return table
local function read_mesh(file, _, unit)
  local job = core.read_obj_mesh(formats.bytes(file), { unit = unit or 1 })
  return task.await(job, file), { applied = unit }
end

---The start of a text file as lines, each between two line feeds.
---@param path string
---@return string
local function head_of(path)
  local opened = core.stat(path) == "file" and io.open(path, "rb")
  if not opened then return "" end
  local text = opened:read(HEAD_BYTES) or ""
  opened:close()
  return "\n" .. text:gsub("^\239\187\191", ""):gsub("\r\n?", "\n") .. "\n"
end

---@param file tousle.File
---@return tousle.Material[]
local function materials(file)
  local found, library = {}, head_of(file.path):match "\n[ \t]*mtllib[ \t]+([^\n]*%S)"
  local text = library and head_of(paths.folder(file.path) .. "/" .. library:gsub("\\", "/")) or ""
  for key, rest in text:gmatch "\n[ \t]*(%S+)[ \t]+([^\n]*%S)" do
    local own = found[#found] or {}
    if key == "newmtl" then
      found[#found + 1] = { name = rest, color = { 1, 1, 1 }, cutoff = 0.5 }
    elseif key == "Kd" and not own.picture then
      own.color = util.map({ rest:match "^(%S*)%s*(%S*)%s*(%S*)" }, function(part)
        return tonumber(part) or tonumber(rest) or 1
      end)
    elseif key == "map_Kd" then
      own.picture, own.color = rest:match "^%-.*%s(%S+)$" or rest, { 1, 1, 1 }
    end
  end
  return found
end

---@type tousle.Format
return {
  materials = materials,
  read = { mesh = read_mesh, hair = formats.reader(core.read_obj_hair) },
  colors = formats.reader(core.read_obj_colors),
  write = {
    mesh = formats.writer(core.write_obj_mesh),
    hair = formats.writer(core.write_obj_hair),
    cards = formats.writer(core.write_obj_cards),
  },
}
