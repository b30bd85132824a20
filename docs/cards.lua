-- Draws stock styles above their cards, for cards.md: `make pictures`.

local tousle = require "tousle"

local head, out = tousle.mannequin(), tousle.arg("out", ".")

for index, name in ipairs { "long", "bob", "ponytail", "ringlets" } do
  local hair = tousle.styles[name](head).hair
  for row, shown in ipairs { hair, hair:cards { triangles = 6000 } } do
    tousle.render({ head, shown }, ("%s/cards-%d-%d.png"):format(out, row, index), {
      size = { 360, 450 },
      camera = { position = { 1.25, 0.3, 1.05 }, target = { 0, 0.1, 0 } },
    })
  end
end
