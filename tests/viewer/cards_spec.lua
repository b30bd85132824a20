local game = require "support.game"
local support = require "support"
local tousle = require "tousle"
local viewing = require "tousle.cli.viewing"

describe("cards in the viewer", function()
  local app
  after_each(function()
    app:close()
  end)

  local function open(scene)
    local session = viewing("session")(nil, {})
    app = viewing("app")(session, { hidden = true, size = { 96, 96 }, bare = true })
    session:show(scene)
    session:settle()
    assert.is_nil(session.failure)
    app:frame()
    return session
  end

  it("sway in the shipped GLSL as they do on the processor", function()
    local cards = game.cards { triangles = 1000 }
    local item = open(cards).items[1]
    local gl = viewing("native").gl
    local source = "#version 330 core\n"
      .. support.read("scripts/shaders/hair.glsl")
      .. [[
        uniform samplerBuffer cards;
        uniform int stride;
        uniform vec4 push, wave;
        uniform vec3 pivot;
        out vec4 placed;
        vec3 part(int at) {
            at += stride * gl_VertexID;
            return vec3(texelFetch(cards, at).x, texelFetch(cards, at + 1).x, texelFetch(cards, at + 2).x);
        }
        void main() {
            placed = vec4(tousle_sway(part(0), part(3), part(6), part(14).xy, push, wave, pivot), 1);
        }]]
    local program = gl.program(source, "#version 330 core\nvoid main() {}", "placed")
    local rest, result = game.vertices(cards), gl.buffer("rgba32f")
    gl.upload(result, 16 * #rest)
    local swaying = cards:sway {
      state = {
        linear_speed = 7,
        side_speed = -2,
        turn_speed = 200,
        vertical_speed = tousle.keys { [0] = 4, [1] = -5 },
      },
    }
    local worst, moved = 0, 0
    for _, seconds in ipairs { 0.2, 1.1, 65.43 } do
      local now = swaying:at(seconds)
      local uniforms = now:swaying()
      uniforms.cards, uniforms.stride = app.renderer.copies[item.id].buffers.cards, item.stride
      local call = { program = program, primitive = "points", count = #rest, into = result }
      call.target = viewing("draw.gpu").any_target
      gl.draw(call, uniforms)
      local floats = gl.floats(result, 0, 4 * #rest)
      for index, vertex in ipairs(game.vertices(now)) do
        local found = { floats[4 * index - 3], floats[4 * index - 2], floats[4 * index - 1] }
        worst = math.max(worst, support.distance(found, vertex.position))
        moved = math.max(moved, support.distance(found, rest[index].position))
      end
    end
    if os.getenv("TOUSLE_FIGURES") then print(("sway: %.5f mm apart"):format(1000 * worst)) end
    assert.is_true(worst < 1e-4 and moved > 0.02)
  end)

  it("switch tiers, and look as they do in a render", function()
    local cards = game.cards { tiers = { 700, 1400, 2200 }, color = { 0.5, 0.1, 0.02 } }
    local session = open(cards)
    for tier = 1, 3 do
      session.tier = tier
      session:refresh()
      session:settle()
      assert.equal(cards:stats().tiers[tier], session.items[1].triangles)
    end
    app:frame()
    app.renderer:complete()
    local orbit, width, height = app.orbit, app.renderer.width, app.renderer.height
    local forward, path = select(3, orbit:axes()), support.folder() .. "/cards.png"
    local camera = {
      target = orbit.target,
      position = viewing("ui.vector").add(orbit.target, forward, -orbit.distance),
    }
    camera.fov = 2 * math.deg(math.atan(height / 2 / orbit:focal(height)))
    tousle.render(cards, path, { size = { width, height }, camera = camera })
    local bytes, picture =
      viewing("native").gl.pixels(app.renderer.developed, width, height), tousle.image(path)
    local gap, red = 0, 0
    for y = 1, height do
      for x = 1, width do
        local ours = picture:pixel(x, y)
        gap = gap + math.abs(bytes:byte(3 * ((height - y) * width + x) - 2) / 255 - ours[1])
        red = red + (ours[1] > 2 * ours[3] and 1 or 0)
      end
    end
    if os.getenv("TOUSLE_FIGURES") then print(("red differs by %.3f"):format(gap / red)) end
    assert.is_true(red > 0.1 * width * height and gap / red < 0.12)
  end)
end)
