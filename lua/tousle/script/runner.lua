-- Runs a user's script, with the edits in its side file.

local core = require "tousle.native"
local errors = require "tousle.errors"
local loader = require "tousle.script.loader"
local op = require "tousle.graph.op"
local replay = require "tousle.edits.replay"
local script = require "tousle.script"

local runner = {}

---Returns the script's scene. It is run again if the edits' nodes turn out to have moved.
---@param path string
---@param given? table<string, string> its arguments
---@param calls? tousle.Replay applies edits in place of those in its side file
---@return any
function runner.run(path, given, calls)
  if core.stat(path) ~= "file" then
    errors.raise({ label = path }, "there is no such script; check the path")
  end
  calls = calls or replay.of_script(path)
  local ok, scene
  repeat
    script.begin(path, given)
    script.diverted = script.diverted and {}
    loader.add_modules(script.folder)
    op.restart()
    if not calls then
      ok, scene = true, loader.run(path)
      break
    end
    calls:start()
    ok, scene = pcall(loader.run, path) -- it may fail for want of an edit that has missed its node
    if not ok then errors.pass_on(scene) end
  until not calls:relocate(ok and scene or nil, not ok)
  if not ok then error(scene, 0) end
  if calls then scene = calls:finish(scene) end
  script.check_arguments(path)
  return scene
end

return runner
