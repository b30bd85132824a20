-- A drawing to match the hair against: one PNG, or a numbered one for each frame.

local core = require "tousle.native"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local picture = require "viewer.draw.picture"
local save = require "tousle.io.save"
local script = require "tousle.script"

---@type viewer.Panel
return {
  side = "view",
  order = 15,
  shown = function(app)
    return app.drawover
  end,
  draw = function(app)
    local own, session = app:memory("drawover"), app.session
    local path = script.locate(save.numbered(app.drawover, session.timeline.frame) or app.drawover)
    local kind, stamp = core.stat(path)
    if not kind then return end -- a sequence need not have every frame
    if own.wanted ~= path .. stamp then
      own.wanted = path .. stamp
      session:ask(function()
        own.image = graph.data(formats.image(path)._node)
      end)
    end
    if own.image then
      picture.draw(app, own, own.image, 0xFFFFFF00 + math.floor(2.55 * (own.opacity or 55)))
    end
  end,
}
