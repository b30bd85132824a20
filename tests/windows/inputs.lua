-- Writes the files that the guides name into the current folder. `root` is the checkout.

local tousle = require "tousle"

local root = tousle.arg("root", ".")
package.path = ("%s/tests/?.lua;%s/tests/?/init.lua;%s"):format(root, root, package.path)
require("snippets.world").provide("tousle info hero.glb", "")

local head = tousle.mannequin()
head:save("head.obj")
head:save("new_head.obj", { unit = 0.95 }) -- read in metres, it is a little larger
tousle.styles.bob(head:scalp { hairline = "round" }).guides:save("guides.abc")
