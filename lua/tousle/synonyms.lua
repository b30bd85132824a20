-- Words from the trade and from other tools, each with the names that Tousle has for it, best first.
-- Help and "did you mean" offer those of the names that fit where the word was used.

local GROUPS = {
  ["scraggle strays flyaways"] = "frizz frizzy frizziness noise rough roughness jitter messy tousle",
  ["flyaways strays"] = "flyaway stray fuzz wisps",
  ["cut length"] = "trim clip shorten crop chop scissors",
  ["length"] = "lengthen scale stretch extend len",
  ["grow count"] = "children child interpolate interpolation populate densify generate hairs strands density number",
  ["guides"] = "parents parent",
  ["curl wave"] = "coil kink spiral helix perm crimp curls",
  ["clump"] = "clumping tuft cluster lock locks",
  ["comb brush"] = "groom direction flow part parting",
  ["bend rotate drape"] = "tilt lean lift",
  ["drape simulate"] = "gravity droop sag hang",
  ["width"] = "thickness thick thin taper radius diameter",
  ["color melanin"] = "colour dye tint pigment shade",
  ["braid"] = "plait cornrow cornrows",
  ["gather"] = "tie pigtail pigtails",
  ["locs"] = "dreads dreadlocks",
  ["bangs"] = "fringe",
  ["smooth straighten"] = "soften flatten iron",
  ["push_out overlay colliders"] = "collide collision collisions shrinkwrap depenetrate",
  ["simulate"] = "sim dynamics physics solve",
  ["attach follow"] = "skin constrain deform wrap",
  ["resample points"] = "rebuild cvs segments vertices resolution",
  ["select"] = "delete remove cull prune filter percentage",
  ["mask"] = "envelope influence weight",
  ["amount"] = "strength intensity magnitude amplitude factor",
  ["size pitch"] = "frequency wavelength",
  ["merge"] = "join combine",
  ["mirror"] = "symmetry symmetrize flip",
  ["transfer"] = "retarget refit conform",
  ["decimate"] = "lod reduce simplify",
  ["cards"] = "ribbons strips haircards",
  ["scalp"] = "emitter",
  ["noise"] = "perlin turbulence fractal",
  ["map"] = "texture",
  ["save export"] = "write",
  ["hair mesh"] = "load import read open",
}

---@type table<string, string>
local synonyms = {}
for names, words in pairs(GROUPS) do
  for word in words:gmatch("%S+") do
    synonyms[word] = names
  end
end
return synonyms
