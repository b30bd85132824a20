-- Start-up: a process that loads the whole library and runs an empty script. Its time is the wall's.

local core = require "tousle.native"

local build = os.getenv("TOUSLE_BUILD") or "build"

local function prepare()
  local path, took = build .. "/empty.lua", 0
  local file = assert(io.open(path, "w"))
  file:write('require "tousle"\n')
  file:close()
  return function()
    local started = core.clock()
    assert(os.execute(("exec %s/tousle %s"):format(build, path)))
    took = core.clock() - started
  end, function()
    return ("the last took %.0f ms on the wall; the limit is 30"):format(1000 * took)
  end
end

return { { name = "start-up", prepare = prepare, repeats = 20 } }
