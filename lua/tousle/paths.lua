-- Where the library is, and small facts about file names.

local paths = {}

---@param path string
---@return string
function paths.folder(path)
  local folder = path:match("^(.*)/[^/]*$")
  return folder == "" and "/" or folder or "."
end

---The extension in lower case, without its dot.
---@param path string
---@return string
function paths.extension(path)
  return (path:match("%.([^./]+)$") or ""):lower()
end

---@param path string
---@return string
function paths.base(path)
  return path:match("[^/]*$")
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
