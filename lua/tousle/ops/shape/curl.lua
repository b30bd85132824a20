-- `curl` and `wave`, which is a curl pressed flat.

local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"

local PHASE = op.angle(
  "phase",
  { field = "strand", doc = "Where in its turn the curl starts; random for each clump if absent." }
)
local TILT = op.angle(
  "tilt",
  { default = 0, field = true, doc = "Turns a wave: 0 is from side to side, and 90 in and out." }
)

local curl = op.define {
  name = "curl",
  doc = "Wind each strand into a helix about its centre line. A clump curls as one.",
  input = "hair",
  options = {
    op.length("radius", { default = 0.005, min = 0, field = true, doc = "Radius of the helix." }),
    op.length("pitch", {
      default = 0.08,
      field = true,
      doc = "The length of centre line for each turn. A negative pitch winds left-handed.",
    }),
    PHASE,
    op.number("reversal", {
      default = 0,
      min = 0,
      field = true,
      doc = "The mean number of turns after which the curl reverses its direction, as coiled "
        .. "hair does; 0 for never.",
    }),
    op.number(
      "flatten",
      { default = 0, min = 0, max = 1, field = true, doc = "Presses the helix towards a wave." }
    ),
    TILT,
    op.mask,
    op.seed,
  },
  prepare = function(node)
    if node.options.pitch == 0 then
      errors.raise(node, "a turn cannot take 0 m; give it a length")
    end
  end,
  strandwise = true,
  evaluate = core.curl,
}

op.define {
  name = "wave",
  doc = "Swing each strand from side to side.",
  input = "hair",
  options = {
    op.length(
      "amount",
      { default = 0.008, min = 0, field = true, doc = "How far it swings each way." }
    ),
    op.length("wavelength", { default = 0.1, field = true, doc = "Length of one whole wave." }),
    PHASE,
    TILT,
    op.mask,
    op.seed,
  },
  expand = function(hair, options)
    return curl.call(hair, {
      radius = options.amount,
      pitch = options.wavelength,
      flatten = 1,
      phase = options.phase,
      tilt = options.tilt,
      mask = options.mask,
      seed = options.seed,
    })
  end,
}

return curl
