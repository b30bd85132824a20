-- A ponytail curls up on cue: keyed joints shape the solver's goal, and the solver adds the bounce.

local tousle = require "tousle"

local head = tousle.mannequin()
local style = tousle.styles.ponytail(head, { count = tousle.arg("count", 60000) })
local body = head:play "nod"
local still = style.guides:guides({ count = 150 }):attach(body)

local function hinge(pivot, degrees)
  local rotate = tousle.keys { [0.1] = { 0, 0, 0 }, [0.6] = { degrees, 0, 0 }, ease = true }
  return { pivot = pivot, rotate = rotate }
end

local goal = tousle.rigs.rigged_goal(still, {
  joints = {
    hinge({ 0, 0.23, -0.16 }, 45),
    hinge({ 0, 0.15, -0.19 }, 45),
    hinge({ 0, 0.08, -0.19 }, 45),
  },
  weight = 0.9,
})

local sim = (tousle.arg("before", false) and still or goal):simulate { preset = "Tight" }
return { body = body, hair = style.hair:follow(sim) }
