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

---The folder that holds lua/ and scripts/.
---@type string
paths.root = paths.library:match("^(.*)/lua/tousle$") or paths.library .. "/../.."

return paths
