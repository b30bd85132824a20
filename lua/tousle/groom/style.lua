-- `tousle.style`: what the stock styles share, and a user's can too. It checks the options, sizes
-- lengths to the head, and colours the result and pushes it out of the body.

local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local salon = require "tousle.groom.salon"
local steps = require "tousle.edits.style_steps"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local style = {}

local USUAL_RADIUS = 0.095

---@class tousle.Style
---@field name string
---@field doc string
---@field options? tousle.Option[] its own; lengths among their defaults are sized to the head
---@field count? integer the default number of hairs
---@field melanin? number|false the default pigment; false if the style colours its hair itself
---@field features? string[] the part of the face that it grows on, whatever scalp it is given
---@field anywhere? boolean it is not for a head, so its lengths are not sized
---@field named? boolean in side files, a step named `locks` is "STYLE.locks", and one with no name goes by its operator
---@field build fun(scalp: tousle.Value, options: table, head: tousle.Sizing): tousle.Value, tousle.Value, tousle.Value? the guides, the hair and any props

---The scalp's landmarks, with these too.
---@class tousle.Sizing
---@field cm fun(length: any): any centimetres on an average head, in metres on this one
---@field mm fun(length: any): any
---@field crown? any a field: 1 on the crown, which the weight of long hair covers over
---@field across any a field of cranium radii from the centre, towards the character's left
---@field height any the same, upward
---@field forward any the same, towards the face
---@field zone table<string, any> the fields of `scalp:zone`, by name
---@field exit any a field: the angle at which hair leaves the skin
---@field loose any a field for `drape`'s face, which lets some locks come forward
---@field parted fun(parting: number|false, more?: table): table options for `comb`: a wandering parting and a whorl
---@field cover fun(parting: number|false): any a field for `width`'s scale, which closes up that parting
---@field ends fun(share: number): any a field for `length`'s scale: uneven ends, and some regrowth
---@field halves fun(curve: tousle.Value): any as `field.section`, but wandering lock by lock
---@field sectioned fun(regions: any): any those, cut further along the scalp's drawn sections
---@field with fun(features: string[]): tousle.Value the scalp, with facial hair too
---@field center number[] of the ball that stands for the skull
---@field radius number
---@field width number this and the rest are in radii, as `scalp:landmarks()` gives them
---@field brow? number
---@field bridge number
---@field nose number
---@field mouth number
---@field chin number
---@field ear_top number
---@field ear_bottom number
---@field ear_front number
---@field ear_back number

---The declaration behind each style's function, for help.
---@type table<function, tousle.Style>
style.declared = setmetatable({}, { __mode = "k" })

---What a style gave, its options and how it sized their defaults, by the node of its hair.
---@type table<tousle.Node, { guides: tousle.Value, props?: tousle.Value, options: tousle.Option[], scale: number }>
style.made = setmetatable({}, { __mode = "k" })

---While set, this is given each style's options and a script's values for them, and returns those to use.
---@type (fun(options: tousle.Option[], given: table): table)?
style.on_call = nil

-- What a style gives is a plain table, which only explains itself when it is taken for hair.
local Groom = { __plain = true }

function Groom.__tostring()
  return "a style's result (take its .hair or .guides)"
end

---@param name any
function Groom.__index(_, name)
  if not errors.is_called(name) then return nil end
  errors.raise(
    name,
    "a style gives { guides, hair }; choose one, as in styles.bob(scalp).hair:%s",
    name
  )
end

---@param scalp tousle.Value a scalp or a mesh
---@param declaration tousle.Style
---@return tousle.Value
local function scalp_for(scalp, declaration)
  local node, features = scalp._node, declaration.features
  if node.type == "mesh" then
    return scalp:scalp {
      features = features,
      hairline = not (features or declaration.anywhere) and "round" or nil,
    }
  elseif not features or not node.layout.head or not node.layout.outline.hairline then
    return scalp
  end
  return node.body.value:scalp(util.merge(node.layout.head.options, { features = features }))
end

---@param declaration tousle.Style
---@return fun(scalp: tousle.Value, options?: table): { guides: tousle.Value, hair: tousle.Value, props?: tousle.Value }
function style.define(declaration)
  if type(declaration) ~= "table" or type(declaration.build) ~= "function" then
    errors.raise("style", "takes { name, doc, build = function(scalp, options, head) ... end }")
  end
  local options = {
    op.integer(
      "count",
      { default = declaration.count or 100000, min = 0, max = 1e12, doc = "Number of hairs." }
    ),
    util.unpack(declaration.options or {}),
  }
  if declaration.melanin ~= false then
    table.insert(
      options,
      op.number("melanin", {
        default = declaration.melanin or 0.65,
        min = 0,
        max = 1,
        field = true,
        doc = "The pigment, as for `color`.",
      })
    )
    table.insert(
      options,
      op.number("redness", {
        default = 0.25,
        min = 0,
        max = 1,
        field = true,
        doc = "The share of red pigment, as for `color`.",
      })
    )
  end
  table.insert(options, op.seed)

  local function make(inputs, given, place)
    local checked = op.check(place, options, given)
    local scalp = scalp_for(inputs[1], declaration)
    local head = not declaration.anywhere and scalp:landmarks() or {}
    local scale = (head.radius or USUAL_RADIUS) / USUAL_RADIUS
    function head.cm(length)
      return length * (scale / 100)
    end
    function head.mm(length)
      return length * (scale / 1000)
    end
    if head.center then salon.equip(head, scalp) end
    for _, option in ipairs(options) do
      if option.unit == "m" and given[option.name] == nil and checked[option.name] then
        checked[option.name] = checked[option.name] * scale
      end
    end
    local function build()
      local guides, hair, props = declaration.build(scalp, checked, head)
      if not (values.is_value(guides) and values.is_value(hair)) then
        errors.raise(place, "its 'build' must return the guides and the hair")
      end
      if checked.melanin then
        hair =
          hair:color { melanin = checked.melanin, redness = checked.redness, seed = checked.seed }
      end
      return guides, hair:push_out { margin = head.mm(0.4) }, props
    end
    local guides, hair, props
    if declaration.named then
      guides, hair, props = steps.within(declaration.name, checked, build)
    else
      guides, hair, props = build()
    end
    local node = hair._node.inputs[1]
    while node.inputs[1] and node.op.role ~= "roots" and node ~= guides._node do
      node.inner, node = true, node.inputs[1]
    end
    style.made[hair._node] = { guides = guides, props = props, options = options, scale = scale }
    return setmetatable({ guides = guides, hair = hair, props = props }, Groom), checked
  end
  ---@type tousle.Operator
  local operator = {
    name = declaration.name or "style",
    doc = declaration.doc,
    options = options,
    inputs = { "scalp" },
    output = "hair",
    style = true,
  }

  local function apply(scalp, given)
    local place = errors.here(declaration.name)
    if
      not values.is_value(scalp) or (scalp._node.type ~= "scalp" and scalp._node.type ~= "mesh")
    then
      errors.raise(place, "takes a scalp, not %s", errors.describe(scalp))
    end
    given = given or {}
    if style.on_call and util.is_plain(given) then given = style.on_call(options, given) end
    if not (op.intercept and util.is_plain(given)) then return (make({ scalp }, given, place)) end
    return op.intercept(operator, { scalp }, given, place, make)
  end
  style.declared[apply] = util.merge(declaration, { options = options })
  return apply
end

return style
