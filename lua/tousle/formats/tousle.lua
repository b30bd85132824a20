-- Our own format, which keeps everything.

local op = require "tousle.op"
local opener = require "tousle.archive.opener"
local stream = require "tousle.archive.stream"

---@type tousle.Format
return {
  open = { hair = opener "hair", mesh = opener "mesh" },
  stream = { hair = stream, mesh = stream },
  options = {
    op.length("tolerance", {
      default = 0,
      min = 0,
      max = 1,
      doc = "How far a point of hair may move for a smaller file; 0 keeps every bit.",
    }),
  },
  verbatim = true,
}
