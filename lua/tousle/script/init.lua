-- Running a user's script: its arguments, its folder, and the scene that it returns.

local core = require "tousle.native"
local errors = require "tousle.errors"
local paths = require "tousle.paths"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local script = {}

---The folder of the script that is running.
---@type string?
script.folder = nil

local arguments, asked = {}, {}

local BOOLEANS = {
  ["true"] = true,
  yes = true,
  on = true,
  ["1"] = true,
  ["false"] = false,
  no = false,
  off = false,
  ["0"] = false,
}

---`name=value` from the command line, typed like its default.
---@generic T
---@param name string
---@param default? T
---@return T
function script.arg(name, default)
  if type(name) ~= "string" then
    errors.raise("arg", "takes a name, not %s", errors.describe(name))
  end
  asked[name] = true
  local text = arguments[name]
  if text == nil then return default end
  local value, wanted = text, nil
  if type(default) == "number" then
    value, wanted = tonumber(text), "a number"
    if not util.is_finite(value) then value = nil end
  elseif type(default) == "boolean" then
    value, wanted = BOOLEANS[text:lower()], "true or false"
  end
  if value == nil then
    errors.raise("arg", "%s=%s on the command line must be %s", name, text, wanted)
  end
  return value
end

---The path of an input file: as given if it is there, or else beside the script.
---@param path string
---@return string
function script.locate(path)
  if core.stat(path) or not script.folder or path:find("^/") then return path end
  local beside = script.folder .. "/" .. path
  return core.stat(beside) and beside or path
end

-- A variable that is to be closed rules out tail calls, in which `return hair:curl { ... }` would
-- lose its line before an error could name it.
local NO_TAIL_CALLS = _VERSION == "Lua 5.4" and "local _ <close> = nil; " or ""

---@param path string
---@return function? chunk
---@return string? message
local function load_script(path)
  local file, message = io.open(path, "rb")
  if not file then return nil, message end
  local text = (file:read("*a") or ""):gsub("^\239\187\191", ""):gsub("^#", "--")
  file:close()
  local chunk
  chunk, message = load(NO_TAIL_CALLS .. text, "@" .. path, "t", setmetatable({}, { __index = _G }))
  if message and message:find("near '<\\[12]%d%d>'$") then
    message = message
      .. "; text pasted from a page may hold curly quotes, long dashes or non-breaking spaces"
  end
  return chunk, message
end

---Runs a script in a fresh environment, and returns what it returns.
---@param path string
---@param given? table<string, string> its arguments
---@param replay? tousle.Replay applies edits in place of those in its side file
---@return any
function script.run(path, given, replay)
  if core.stat(path) ~= "file" then
    errors.raise({ label = path }, "there is no such script; check the path")
  end
  local chunk, message = load_script(path)
  if not chunk then error(message, 0) end
  arguments, asked, script.folder = given or {}, {}, paths.folder(path)
  local modules = script.folder .. "/?.lua;"
  if not package.path:find(modules, 1, true) then package.path = package.path .. ";" .. modules end
  require("tousle.graph.op").restart()
  replay = replay or require("tousle.edits.replay").of_script(path)
  if replay then replay:start() end
  local scene = chunk()
  if replay then scene = replay:finish(scene) end
  for _, name in ipairs(util.sorted_keys(arguments)) do
    if not asked[name] then
      errors.raise(
        { label = path },
        "takes no argument '%s'; %s",
        name,
        errors.suggest(name, util.sorted_keys(asked))
      )
    end
  end
  return scene
end

---The values of a scene in a fixed order, with their names. Tables may nest.
---@param scene any one value, or a table of them
---@param place tousle.Place
---@return { name: string, value: tousle.Value }[]
function script.members(scene, place)
  local members, seen = {}, {}
  local function add(name, item)
    local meta = getmetatable(item)
    if type(meta) == "table" and meta.__scene then item = meta.__scene(item) end
    if values.is_value(item) then
      members[#members + 1] = { name = name or item._node.type, value = item }
    elseif not util.is_plain(item) or seen[item] then
      errors.raise(
        place,
        "%s is %s; a scene is a value, or a table of them",
        name and ("'%s'"):format(name) or "the scene",
        errors.describe(item)
      )
    else
      seen[item] = true
      for _, key in ipairs(util.sorted_keys(item)) do
        add((name and name .. "." or "") .. tostring(key), item[key])
      end
    end
  end
  add(nil, scene)
  return members
end

return script
