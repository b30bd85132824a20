-- Styles, presets, rigs and recipes, found by name: beside the script, on TOUSLE_PATH, and then
-- among those shipped. Each is a Lua file in a folder named for its kind.

local core = require "tousle.native"
local errors = require "tousle.errors"
local loader = require "tousle.script.loader"
local paths = require "tousle.paths"
local script = require "tousle.script"
local util = require "tousle.util"

local library = {}

---The files of one kind by name. Nearer folders hide further ones.
---@param kind string
---@return table<string, string>
function library.files(kind)
  local folders, files, seen = { script.folder }, {}, {}
  for _, folder in ipairs(paths.list(os.getenv("TOUSLE_PATH"))) do
    folders[#folders + 1] = folder
  end
  folders[#folders + 1] = paths.root .. "/scripts"
  if script.folder then script.reads(script.folder .. "/" .. kind) end
  for _, folder in ipairs(folders) do
    local entries = core.list(folder .. "/" .. kind)
    table.sort(entries)
    for _, entry in ipairs(entries) do
      local name = paths.extension(entry) == "lua" and entry:sub(1, -5)
      if name and not seen[name:lower()] then
        seen[name:lower()], files[name] = true, ("%s/%s/%s"):format(folder, kind, entry)
      end
    end
  end
  return files
end

local loading = {}

---What the named file returns. Letter case does not count.
---@param kind string
---@param name any
---@param place? tousle.Place
---@return any
function library.load(kind, name, place)
  local files = library.files(kind)
  for found, path in pairs(files) do
    if found:lower() == tostring(name):lower() then
      if loading[path] then
        errors.raise({ label = path }, "is defined in terms of itself; give it another name")
      end
      loading[path] = true
      local ok, result = pcall(loader.run, path)
      loading[path] = nil
      if not ok then error(result, 0) end
      if result == nil then
        errors.raise({ label = path }, "returns nothing; end it with a return")
      end
      return result
    end
  end
  errors.raise(
    place or errors.here(),
    "no %s named '%s'; %s",
    kind:sub(1, -2),
    (tostring(name):gsub("%c", " ")),
    errors.suggest(name, util.sorted_keys(files))
  )
end

---A table such as `tousle.styles`, whose members load when they are read.
---@param kind string
---@return table<string, any>
function library.shelf(kind)
  return setmetatable({}, {
    __index = function(_, name)
      return library.load(kind, name)
    end,
    __tostring = function()
      return ("%s itself (write a dot after it, not a colon)"):format(kind)
    end,
    __pairs = function()
      local names, index = util.sorted_keys(library.files(kind)), 0
      return function()
        index = index + 1
        return names[index], names[index] and library.load(kind, names[index])
      end
    end,
  })
end

---Requires every module in a folder of the library and in the folders within it, in order of name.
---@param folder string such as "ops"
---@return table<string, any> the modules by name
function library.require_all(folder)
  local found, modules = {}, {}
  local function search(inner)
    for _, entry in ipairs(core.list(paths.library .. "/" .. inner)) do
      local name = entry:match("^(.*)%.lua$")
      if name and name ~= "init" then
        assert(not found[name], ("two modules in %s are named %s"):format(folder, name))
        found[name] = ("tousle.%s.%s"):format(inner:gsub("/", "."), name)
      elseif not entry:find(".", 1, true) then
        search(inner .. "/" .. entry)
      end
    end
  end
  search(folder)
  for _, name in ipairs(util.sorted_keys(found)) do
    modules[name] = require(found[name])
  end
  return modules
end

return library
