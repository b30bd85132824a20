-- Runs a user's script, with the edits in its side file.

local core = require "tousle.native"
local errors = require "tousle.errors"
local loader = require "tousle.script.loader"
local op = require "tousle.graph.op"
local replay = require "tousle.edits.replay"
local script = require "tousle.script"

local runner = {}

---Returns the script's scene.
---@param path string
---@param given? table<string, string> its arguments
---@param calls? tousle.Replay applies edits in place of those in its side file
---@return any
function runner.run(path, given, calls)
  if core.stat(path) ~= "file" then
    errors.raise({ label = path }, "there is no such script; check the path")
  end
  script.begin(path, given)
  loader.add_modules(script.folder)
  op.restart()
  local own = not calls and replay.of_script(path)
  calls = calls or own or nil
  if calls then calls:start() end
  local scene = loader.run(path)
  if calls then scene = calls:finish(scene) end
  if own and own.readdressed then
    local again = replay.new(own.path, own.readdressed)
    again.final = true
    return runner.run(path, given, again)
  end
  script.check_arguments(path)
  return scene
end

return runner
