-- The library's modules, compiled ahead by `make`, because parsing them was half of start-up.
-- Each is filed under a digest of its path and text, so one that was edited or moved is just parsed.

local core = require "tousle.native"
local paths = require "tousle.paths"

local precompiled = {}

---@param path string
---@return string?
local function read(path)
  local file = io.open(path, "rb")
  local bytes = file and file:read("*a")
  if file then file:close() end
  return bytes
end

---@param path string
---@param text string
---@return string
local function key(path, text)
  return core.digest(_VERSION .. "\n" .. path .. "\n" .. text)
end

---Compiles every module that is loaded now.
---@param path string
---@param staging? string a prefix of the modules' paths that they will not have when they run
function precompiled.write(path, staging)
  local entries, prefix = {}, staging or ""
  for name in pairs(package.loaded) do
    local source = package.searchpath(name, package.path, ".", "/")
    local text = source and read(source)
    if source and text then
      source = source:sub(1, #prefix) == prefix and source:sub(#prefix + 1) or source
      local code = string.dump(assert(load(text, "@" .. source, "t")))
      entries[#entries + 1] = ("%s %d\n"):format(key(source, text), #code) .. code
    end
  end
  table.sort(entries)
  local file = assert(io.open(path .. ".part", "wb"))
  assert(file:write(table.concat(entries)))
  assert(file:close())
  assert(os.rename(path .. ".part", path))
end

---Makes `require` look there first.
function precompiled.use()
  local bundle = read(paths.library .. "/library.luac") or read(paths.build .. "/library.luac")
  local searchers = rawget(package, "searchers") -- LuaJIT has none, and parses quickly
  if not bundle or not searchers then return end
  local spans, at = {}, 1
  while true do
    local digest, size, first = bundle:match("^(%x+) (%d+)\n()", at)
    if not digest then break end
    at = first + tonumber(size)
    spans[digest] = { first, at - 1 }
  end
  table.insert(searchers, 2, function(name)
    local source = package.searchpath(name, package.path, ".", "/")
    local span = source and spans[key(source, read(source) or "")]
    if span then return load(bundle:sub(span[1], span[2]), source, "b"), source end
  end)
end

return precompiled
