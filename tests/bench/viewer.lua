-- The viewer's rows of the benchmark: from a save or a gesture to arrays that are ready to draw.

local support = require "support"

local new_session = require("tousle.viewing")("session")

local GROOM = [[
local tousle = require "tousle"
local head = tousle.mannequin()
local guides = head:scalp { hairline = "round" }:guides { count = 500, points = 24 }:comb {}:drape {}
local hair = guides:grow { count = 100000, points = 32 }:clump {}
]]

local session, saves = nil, 0

local function save()
  saves = saves + 1
  local text = ("%sreturn { head, hair:curl { radius = %g } }"):format(GROOM, 0.004 + 1e-5 * saves)
  session = session or new_session(support.folder() .. "/groom.lua", {})
  assert(os.rename(support.write(session.path .. "~", text), session.path))
  session:settle()
end

return {
  {
    name = "reload",
    prepare = function()
      save()
      local before = session.items[2].data
      return save,
        function()
          local fresh = 0
          for _, cost in pairs(session.costs) do
            fresh = fresh + (cost.fresh and 1 or 0)
          end
          assert(not session.failure and fresh == 1 and session.items[2].data ~= before)
          return ("1 node of %d, %d hairs; to reach: 100 ms"):format(
            #session.replay.calls,
            session.items[2].count
          )
        end
    end,
  },
}
