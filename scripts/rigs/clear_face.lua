-- clear_face(sim, goal, options): hair stays off the face, while the rest of it blows on.

local tousle = require "tousle"
local op = tousle.op

local anything = op.type("table", function(_, value)
  return value
end)

-- The share of its motion that a lock gives up each time that it is still found over the face.
local STEPS = { 0.5, 0.6, 0.85 }

return op.define({
  name = "clear_face",
  doc = "Draw the locks that would cross the face back towards their goal, no further than they "
    .. "need, and ease them in and out.",
  input = { "hair", "hair" },
  hidden = true,
  options = {
    anything(
      "camera",
      { doc = "The camera, as for `where`; if absent, the face is kept clear from the front." }
    ),
    anything(
      "frames",
      { doc = "The first and last frame on which to keep it clear; all if absent." }
    ),
    op.number("fps", { default = 24, min = 1e-3, max = 1e5, doc = "Frames per second." }),
    op.seconds(
      "ease",
      { default = 0.5, min = 1e-3, max = 10, doc = "The time that a lock takes to give way." }
    ),
    op.length("feather", {
      default = 0.03,
      min = 0,
      doc = "How far across the scalp a lock's neighbours go along with it.",
    }),
    op.mask,
  },
  expand = function(sim, goal, o)
    local hair = sim
    for _, step in ipairs(STEPS) do
      local crossing = hair:where {
        face = true,
        camera = o.camera,
        frames = o.frames,
        fps = o.fps,
        ease = o.ease,
        feather = o.feather,
      }
      hair = hair:blend { goal, weight = step * crossing, mask = o.mask, mode = "linear" }
    end
    -- A linear blend cannot flip, as a rotational one may where a lock has swung right round.
    return hair:restore_length({ from = sim }):overlay { margin = 0.001 }
  end,
}).call
