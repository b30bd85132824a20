-- The script that is running: its arguments, its folder, the files that it reads, and its scene.

local core = require "tousle.native"
local errors = require "tousle.errors"
local paths = require "tousle.paths"
local schema = require "tousle.graph.schema"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local script = {}

---The folder of the script that is running.
---@type string?
script.folder = nil

---While set, this is told of the files that are read, and collects the user's modules.
---@type { note: fun(self: any, path: string), written: table<string, boolean>, modules: table<string, boolean> }?
script.watcher = nil

---While set, nothing is saved, rendered or exported; each value or scene is added to this instead.
---@type any[]?
script.diverted = nil

---The arguments that the script has asked for, in order.
---@type tousle.Option[]
script.options = {}

local arguments, asked = {}, {}

-- Files by their stamps, which links share.
local inputs, outputs = {}, {}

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

-- How the text of an argument is read, by the type of its option.
local READ_AS = { integer = "number", number = "number", boolean = "boolean", vector = "vector" }

---@param option tousle.Option
---@param text string
---@return any
local function parse(option, text)
  local kind = READ_AS[option.type]
  ---@type any, string?
  local value, wanted = text, nil
  if kind == "number" then
    value, wanted = tonumber(text), "a number"
    if not util.is_finite(value) then value = nil end
  elseif kind == "boolean" then
    value, wanted = BOOLEANS[text:lower()], "true or false"
  elseif kind == "vector" then
    local x, y, z = text:match("^([^,]+),([^,]+),([^,]+)$")
    x, y, z = tonumber(x or ""), tonumber(y or ""), tonumber(z or "")
    value, wanted = x and y and z and { x, y, z }, "three numbers, like 0,1,0"
  elseif option.type == "choice or number" then
    value = tonumber(text) or text
  end
  if value == nil then
    errors.raise("arg", "%s=%s on the command line must be %s", option.name, text, wanted)
  end
  return value
end

---`name=value` from the command line, typed like its default. An option's declaration may stand for
---both the name and the default, and the value is then checked against it.
---@generic T
---@param name string|tousle.Option
---@param default? T
---@return T
function script.arg(name, default)
  local option = name --[[@as any]]
  if type(name) == "string" then
    local kind = type(default)
    kind = (kind == "number" or kind == "boolean") and kind or "string"
    option = { name = name, type = kind, default = default }
  elseif not (util.is_plain(name) and type(option.name) == "string" and option.check) then
    errors.raise("arg", "takes a name, not %s", errors.describe(name))
  end
  if not asked[option.name] then table.insert(script.options, option) end
  asked[option.name] = true
  local text, value = arguments[option.name], option.default
  if text ~= nil then value = parse(option, text) end
  if not option.check then return value end
  return schema.check(errors.here("arg"), { option }, { [option.name] = value })[option.name]
end

---Notes a file or folder that the script depends on, whether or not it is there.
---@param path string
function script.reads(path)
  local stamp = select(2, core.stat(path))
  if stamp and not (outputs[stamp] or outputs[path]) then inputs[stamp] = true end
  if script.watcher then script.watcher:note(path) end
end

---Notes a file that the script has made, and so may read back and make again.
---@param path string
---@param unfinished? boolean it is only about to be written
function script.wrote(path, unfinished)
  outputs[not unfinished and select(2, core.stat(path)) or path] = true
  if script.watcher then script.watcher.written[path] = true end
end

---Refuses to write over one of the script's inputs, under whatever name.
---@param file tousle.File
function script.spare(file)
  local stamp = select(2, core.stat(file.path))
  if stamp and inputs[stamp] and not outputs[stamp] then
    errors.raise(file, "was read as an input, so it is not written over; choose another path")
  end
end

---Whether something that is about to be written has been diverted.
---@param subject any
---@return boolean
function script.diverts(subject)
  if script.diverted then table.insert(script.diverted, subject) end
  return script.diverted ~= nil
end

---The path of an input file: as given if it is there, or else beside the script.
---@param path string
---@return string
function script.locate(path)
  local beside = script.folder and not paths.is_absolute(path) and script.folder .. "/" .. path
  script.reads(path)
  if not beside or core.stat(path) then return path end
  script.reads(beside)
  return core.stat(beside) and beside or path
end

---Forgets the last script, and takes the arguments of the next.
---@param path string
---@param given? table<string, string>
function script.begin(path, given)
  arguments, asked, inputs, outputs, script.folder = given or {}, {}, {}, {}, paths.folder(path)
  script.options = {}
end

---Refuses any argument that the script did not ask for.
---@param path string
function script.check_arguments(path)
  for _, name in ipairs(util.sorted_keys(arguments)) do
    if not asked[name] then
      local hint = errors.suggest(name, util.sorted_keys(asked))
      errors.raise({ label = path }, "takes no argument '%s'; %s", name, hint)
    end
  end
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
