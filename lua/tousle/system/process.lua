-- Other programs: finding them, running them with no shell, and quoting for scripts that have one.

local core = require "tousle.native"
local paths = require "tousle.paths"
local platform = require "tousle.system.platform"

local process = {}

---The path of a program on PATH.
---@param name string
---@return string?
function process.find(name)
  name = name .. platform.program
  for _, folder in ipairs(paths.list(os.getenv("PATH"))) do
    if core.stat(folder .. "/" .. name) == "file" then
      return core.real_path(folder) .. "/" .. name
    end
  end
end

---Waits until one of some processes has output, and returns its index; or nil after some seconds.
---@param children any[]
---@param seconds number
---@return integer?
function process.poll(children, seconds)
  local index = core.poll(children, seconds)
  if core.interrupted() then error("interrupted", 0) end
  return index
end

---Runs a program to its end. Returns whether it succeeded, and all that it printed.
---@param words string[] its path, then its arguments
---@param folder? string to run it in
---@return boolean
---@return string
function process.run(words, folder)
  local child, chunks = core.spawn(words, folder, true), {}
  while true do
    if process.poll({ child }, 0.2) then
      local chunk = child:receive()
      if not chunk then return child:close() == 0, table.concat(chunks) end
      chunks[#chunks + 1] = chunk
    end
  end
end

---What a program said, as part of a one-line error.
---@param output string
---@return string
function process.summary(output)
  return (output:sub(-400):gsub("[%s%c]+", " "):gsub("^ ", ""):gsub(" $", ""))
end

---A command as this system's shell takes it, in which every word stays text.
---@param words string[]
---@return string
function process.quote(words)
  local quoted = {}
  for index, word in ipairs(words) do
    quoted[index] = word:find("^[%w_./=:,+-]+$") and word or platform.shell.quote(word)
  end
  return table.concat(quoted, " ")
end

return process
