-- Loads a user's Lua: scripts, their modules, styles, presets and viewer plugins. That code has its
-- own `io`, `dofile` and `loadfile`, which note the files that it reads.

local paths = require "tousle.paths"
local script = require "tousle.script"

local loader = {}

local own = setmetatable({ io = setmetatable({}, { __index = io }) }, { __index = _G })

-- For code that is loaded by the script, whose globals are everyone's.
local shared = setmetatable({}, { __index = own, __newindex = _G })

---@param path any
local function reads(path)
  if type(path) == "string" then script.reads(path) end
end

function own.io.open(path, mode)
  if tostring(mode or "r"):find("^rb?$") then
    reads(path)
  elseif type(path) == "string" then
    script.wrote(path, true)
  end
  return io.open(path, mode or "r")
end

for _, name in ipairs { "lines", "input" } do
  own.io[name] = function(...)
    reads((...))
    return io[name](...)
  end
end

function own.loadfile(path, mode, variables)
  reads(path)
  return loadfile(path, mode or "bt", variables or shared)
end

---@param ... any
---@return any ...
local function pass(...)
  return ...
end

-- It makes no tail call, so that the file finds its caller at the usual level of the stack.
function own.dofile(path)
  local chunk, message = own.loadfile(path)
  return pass((chunk or error(message, 0))())
end

---@param name string
---@return function?
---@return string?
local function search(name)
  if name:find("^tousle%f[%W]") or name:find("^viewer%.") then return nil end
  local path = package.searchpath(name, package.path, ".", "/")
  reads(path or (script.folder or ".") .. "/" .. name:gsub("%.", "/") .. ".lua")
  if not path or path:find("^/usr/share/") or paths.extension(path) ~= "lua" then return nil end
  if script.watcher then script.watcher.modules[name] = true end
  return (own.loadfile(path)), path
end

local searchers = rawget(package, "searchers") or rawget(package, "loaders")

---Lets `require` find the modules in a folder.
---@param folder string
function loader.add_modules(folder)
  local modules = folder .. "/?.lua;"
  if not package.path:find(modules, 1, true) then package.path = package.path .. ";" .. modules end
  if searchers then table.insert(searchers, 2, search) end
  searchers = nil
end

-- A variable that is to be closed rules out tail calls, in which `return hair:curl { ... }` would
-- lose its line before an error could name it.
local NO_TAIL_CALLS = _VERSION == "Lua 5.4" and "local _ <close> = nil; " or ""

---Runs a file with globals of its own, and returns what it returns.
---@param path string
---@return any
function loader.run(path)
  reads(path)
  local file, message = io.open(path, "rb")
  if not file then error(message, 0) end
  local text = (file:read("*a") or ""):gsub("^\239\187\191", ""):gsub("^#", "--")
  file:close()
  local chunk
  chunk, message =
    load(NO_TAIL_CALLS .. text, "@" .. path, "t", setmetatable({}, { __index = own }))
  return (chunk or error(message, 0))()
end

return loader
