-- Our own format, which keeps everything.

local op = require "tousle.graph.op"
local opener = require "tousle.io.archive.opener"
local stream = require "tousle.io.archive.stream"

---@type tousle.Format
return {
  open = { hair = opener "hair", mesh = opener "mesh" },
  stream = { hair = stream, mesh = stream },
  options = {
    op.length("tolerance", {
      default = 0,
      min = 0,
      max = 1,
      doc = "How far compression may move a point of hair; 0 is lossless.",
    }),
  },
  verbatim = true,
}
