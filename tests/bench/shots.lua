-- The rows for sequences: many small shots, baked afresh and then with nothing to do.

local plan = require "tousle.shots.plan"
local pool = require "tousle.shots.pool"
local runner = require "tousle.script.runner"
local shots = require "support.shots"
local store = require "tousle.shots.store"

-- Returns how many cells were simulated.
local function bake(path, out, count)
  local sequence = runner.run(path, { count = tostring(count), frames = "4" })
  local made = plan.new(sequence, store.new(out), {})
  made.store:enter()
  made:survey()
  pool.run(made, 1, {}, function() end)
  return #made:stale()
end

local function row(name, count, again)
  return {
    name = name,
    repeats = 2,
    prepare = function()
      local path, folder = shots.script()
      local simulated = again and bake(path, folder, count)
      return function()
        simulated = bake(path, folder, count)
      end, function()
        assert(simulated == (again and 0 or count))
        return ("%d of %d shots simulated"):format(simulated, count)
      end
    end,
  }
end

return { row("bake-40", 40), row("bake-400", 400), row("rebake-40", 40, true) }
