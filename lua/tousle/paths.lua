-- Where the library is, and small facts about file names.

local platform = require "tousle.system.platform"

local paths = {}

---The same path with forward slashes, which every system takes. All that we store is in that form.
---@param path string
---@return string
function paths.tidy(path)
  return (path:gsub("[" .. platform.separators .. "]", "/"))
end

---@param path string
---@return string its root, such as "/" or "C:/", or ""
---@return string the rest
local function split_root(path)
  path = paths.tidy(path)
  for _, pattern in ipairs(platform.roots) do
    local root = path:match(pattern)
    if root then return root, path:sub(#root + 1) end
  end
  return "", path
end

---@param path string
---@return boolean
function paths.is_absolute(path)
  return split_root(path) ~= ""
end

---@param path string
---@return string
function paths.folder(path)
  local root, rest = split_root(path)
  local folder = root .. (rest:match("^(.*)/[^/]*$") or "")
  return folder == "" and "." or folder
end

---@param path string
---@return string
function paths.base(path)
  return select(2, split_root(path)):match("[^/]*$")
end

---The extension in lower case, without its dot.
---@param path string
---@return string
function paths.extension(path)
  return (paths.base(path):match("%.([^.]+)$") or ""):lower()
end

---A name from a scene as that of a file, with `_` for whatever would mean something else there.
---@param name string
---@return string
function paths.stem(name)
  return (name:gsub("[%c\\#" .. platform.forbidden .. "]", "_"):gsub("^%.", "_"))
end

---The folders in the value of a variable such as PATH.
---@param text? string
---@return string[]
function paths.list(text)
  local folders = {}
  for folder in (text or ""):gmatch("[^" .. platform.list .. "]+") do
    folders[#folders + 1] = paths.tidy((folder:gsub('^"(.*)"$', "%1")))
  end
  return folders
end

---The folder of this library.
---@type string
paths.library = paths.folder(debug.getinfo(1, "S").source:sub(2))

local shipped = io.open(paths.library .. "/shipped/scripts")
if shipped then shipped:close() end

---The folder that holds scripts/ and viewer/: inside an installed library, or else the checkout.
---@type string
paths.root = shipped and paths.library .. "/shipped"
  or paths.library:match("^(.*)/lua/tousle$")
  or paths.library .. "/../.."

---Where a checkout's native modules are, for this interpreter.
---@type string
paths.build = os.getenv("TOUSLE_BUILD")
  or paths.root .. (_VERSION == "Lua 5.1" and "/build/luajit" or "/build")

return paths
