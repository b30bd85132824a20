-- The review page as Chromium reads it, and movies as ffprobe does.

local shots = require "support.shots"
local support = require "support"

local quote = support.quote

describe("the review", function()
  it("shows hostile names as text in Chromium", function()
    local script, folder = shots.hostile()
    local page = shots.bake(script, folder .. "/out").review
    local status, dom = support.shell(
      (
        "timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
        .. "--disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=%s "
        .. "--dump-dom file://$(realpath %s)"
      ):format(quote(folder .. "/profile"), quote(page))
    )
    assert.equal(0, status)
    for _, name in ipairs(shots.HOSTILE) do
      local text = name:gsub("<", "&lt;"):gsub(">", "&gt;"):gsub("\n", " ")
      assert.truthy(dom:find("</b>" .. text .. "<small>", 1, true), name)
    end
    assert.is_nil(dom:find("<script") or dom:find("<b>") or dom:find("<i>"))
    assert.equal(4 * #shots.HOSTILE, select(2, dom:gsub("<polyline", "")))
  end)

  it("has a movie with every frame, handles included, and with colour tags", function()
    local script, folder = shots.script [[
      return tousle.sequence { rigs = { Hair = { guides = guides } }, fps = 25, size = { 63, 48 },
        shots = { { name = "a", frames = { 1, 5 }, handles = 3, body = body(1) } } }
    ]]
    local out = folder .. "/concat: 100%d"
    shots.bake(script, out, "--playblast")
    local _, facts = support.shell(
      "ffprobe -v error -count_frames -of csv=p=0 -show_entries "
        .. "stream=width,height,r_frame_rate,nb_read_frames file:"
        .. quote(out .. "/shots/a/playblast.mp4")
    )
    assert.equal("64,48,25/1,11\n", facts)
    local _, tags = support.shell(
      "ffprobe -v error -of csv=p=0 -show_entries "
        .. "stream=color_range,color_space,color_transfer,color_primaries file:"
        .. quote(out .. "/shots/a/playblast.mp4")
    )
    assert.equal("tv,bt709,iec61966-2-1,bt709\n", tags)
    assert.truthy(support.read(out .. "/review.html"):find('src="shots/a/playblast.mp4"', 1, true))
  end)
end)
