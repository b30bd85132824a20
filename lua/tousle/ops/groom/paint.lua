local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

local RESERVED = { root_triangle = true, root_coords = true, probe = true }

return op.define {
  name = "paint",
  doc = "Store fields as a named attribute, which later fields can read and files carry.",
  input = "hair",
  keeps = { "motion" },
  options = {
    op.text(
      "attribute",
      { required = true, doc = "The attribute's name, of letters, digits and underscores." }
    ),
    op.list("value", op.number("value", { field = true }), {
      required = true,
      doc = "The values to store: one field, or a list of up to four components.",
    }),
    op.choice("meaning", { "scalar", "length", "vector", "index" }, {
      default = "scalar",
      doc = "What the values stand for, which decides how they are converted and interpolated.",
    }),
    op.mask,
  },
  prepare = function(node)
    local options = node.options
    if not options.attribute:find("^[%a_][%w_]*$") or RESERVED[options.attribute] then
      errors.raise(
        node,
        "an attribute cannot be named '%s'; use letters, digits and underscores",
        options.attribute
      )
    elseif
      #options.value < 1
      or #options.value > 4
      or (options.meaning == "vector" and #options.value ~= 3)
    then
      errors.raise(
        node,
        "'value' has %d numbers; it takes 1 to 4, and 3 for a vector",
        #options.value
      )
    end
    options.values, options.value =
      util.map(options.value, function(part)
        return terms.from(part)
      end), nil
  end,
  strandwise = true,
  evaluate = core.paint,
}
