-- OpenUSD's `usdcat`, found on PATH, which stands between binary or composed USD and our text.

local errors = require "tousle.errors"
local paths = require "tousle.paths"
local platform = require "tousle.system.platform"
local process = require "tousle.system.process"

local usdcat = {}

---@param file tousle.File
---@param from string
---@param to string
---@param flag? string
local function run(file, from, to, flag)
  local function plain(path) -- so that it is never taken for an option
    return paths.is_absolute(path) and path or "./" .. path
  end
  local words = { process.find("usdcat"), plain(from), "-o", plain(to) }
  if flag then table.insert(words, 2, flag) end
  local ok, output = process.run(words)
  local said = process.summary(output)
  if not ok then errors.raise(file, "usdcat failed: %s", said) end
  if said ~= "" then errors.warn(file, "usdcat: " .. said) end
end

---Calls `work(stem)` with a name for temporary files, and removes its .usda and .usdc afterwards.
---@param folder string?
---@param work fun(stem: string)
local function with_temporary(folder, work)
  local reserved = platform.temporary()
  local stem = folder and ("%s/.tousle-%s"):format(folder, paths.base(reserved)) or reserved
  local ok, message = pcall(work, stem)
  for _, path in ipairs { reserved, stem .. ".usda", stem .. ".usdc" } do
    os.remove(path)
  end
  if not ok then error(message, 0) end
end

---Calls `read` with a temporary text file that holds the whole composed stage.
---@param file tousle.File
---@param reason string why the file cannot be read as it is
---@param read fun(flat: tousle.File)
function usdcat.flatten(file, reason, read)
  if not process.find("usdcat") then
    errors.raise(
      file,
      "%s, which needs OpenUSD's usdcat on PATH; install that, or export flat .usda text",
      reason
    )
  end
  with_temporary(nil, function(stem)
    local flat = { path = stem .. ".usda", where = file.where, label = file.label }
    run(file, file.path, flat.path, "--flatten")
    read(flat)
  end)
end

---Makes a binary file from the text file that `write` is given.
---@param file tousle.File
---@param write fun(text: tousle.File)
function usdcat.pack(file, write)
  if not process.find("usdcat") then
    errors.raise(file, "binary USD needs OpenUSD's usdcat on PATH; install that, or write .usda")
  end
  with_temporary(paths.folder(file.path), function(stem)
    write { path = stem .. ".usda", where = file.where, label = file.label }
    run(file, stem .. ".usda", stem .. ".usdc")
    local moved, message = os.rename(stem .. ".usdc", file.path)
    if not moved then errors.raise(file, "cannot be written: %s", message) end
  end)
end

return usdcat
