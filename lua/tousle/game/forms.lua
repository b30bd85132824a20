-- Choosing a form for each part of the hair, and sharing a budget among the forms.

local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local policy = require "tousle.game.policy"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local forms = {}

-- What the core looks for; lengths are in radii of the head. A rope's strands lose the share `weave`
-- of their directions by crossing. Pile is shorter than `stubble`, or coils within `coils`.
local RULES = {
  auto = { weave = 0.1, stubble = 0.2, coils = 0.8 },
  solid = { weave = 0.1, stubble = 0.2 },
  shells = { stubble = 1e9, anywhere = true },
}

local FEWEST_TRIANGLES = 100 -- for "auto" to make anything but strips
local RESERVE = 8 -- triangles, as the strips of each layer take two even if their share is less
local DEEP = 0.25 -- pile, in radii of the head
local TUFTS = { kind = "over", mask = 0.6, cap = "no", strength = 0 }
local TEXELS = { solid = 0.25, shells = 0.4 } -- millimetres on a person's head, if there is room
local MOST_SHELLS, FEWEST_IN_SHELL, IN_CHUNK = 8, 150, 160

-- Options that only strips have. Any of them keeps "auto" to strips.
local OF_STRIPS = "atlas bulge bulge_at count divisions fold lift revolve spread strength taper tile "
  .. "timing twist uv width"

---Sections from the side that faces the head: x is across the hair, and y is away from the head.
local PROFILES = {
  round = { { -0.87, -0.5 }, { -0.87, 0.5 }, { 0, 1 }, { 0.87, 0.5 }, { 0.87, -0.5 }, { 0, -1 } },
  lens = { { -1.2, 0 }, { -0.6, 0.8 }, { 0.6, 0.8 }, { 1.2, 0 }, { 0, -0.6 } },
  ridge = { { -1.2, -0.3 }, { 0, 1.1 }, { 1.2, -0.3 } },
}

---A closed curve as the core takes it: once round its middle, starting and ending at the seam.
---@param points number[][]
---@param path string
---@param place tousle.Place
---@return number[]
local function unroll(points, path, place)
  local turning, seam = {}, nil
  for index, a in ipairs(points) do
    local b = points[index % #points + 1]
    local turn = a[2] * b[1] - a[1] * b[2]
    turning[turn > 0 and 1 or turn < 0 and -1 or 0] = true
    local depth = a[1] > 0 and b[1] <= 0 and a[2] + (b[2] - a[2]) * a[1] / (a[1] - b[1])
    if depth then seam = { index = index, depth = depth, again = seam } end
  end
  if not seam or seam.again or turning[0] or turning[1] == turning[-1] or #points > 32 then
    errors.raise(place, "'%s' must be 3 to 32 points that go once round { 0, 0 }", path)
  elseif turning[-1] then
    return unroll(
      util.map(points, function(_, index)
        return points[#points + 1 - index]
      end),
      path,
      place
    )
  end
  ---@cast seam table
  local numbers = { 0, seam.depth }
  for step = 1, #points do
    local point = points[(seam.index + step - 1) % #points + 1]
    if point[1] ~= 0 or point[2] > 0 then
      numbers[#numbers + 1], numbers[#numbers + 2] = point[1], point[2]
    end
  end
  numbers[#numbers + 1], numbers[#numbers + 2] = 0, seam.depth
  return numbers
end

local profile = op.type("choice or points", function(_, value, path, place)
  if not util.is_plain(value) then
    return op.check_one(op.choice(path, util.sorted_keys(PROFILES), {}), value, path, place)
  end
  local points = util.map(value, function(point, index)
    local name = ("%s[%d]"):format(path, index)
    point =
      op.check_one(op.list(name, op.number(name, { min = -10, max = 10 }), {}), point, name, place)
    if #point ~= 2 then errors.raise(place, "'%s' must be { x, y }", name) end
    return point
  end)
  unroll(points, path, place)
  return points
end)

---The options of `cards` that concern forms.
forms.OPTIONS = {
  op.choice("form", { "auto", "cards", "solid", "shells" }, {
    default = "auto",
    doc = '"auto" makes solid meshes of plaits, locs and buns, shells over short or coiled hair, '
      .. "and cards of the rest. The others make all the hair one form.",
  }),
  profile("profile", {
    doc = 'The section of smooth, pointed solids: "round", "lens", "ridge", or a list of { x, y } '
      .. "across the hair and away from the head, where 1 is the hair's own size.",
  }),
  op.integer("shells", {
    min = 1,
    max = 32,
    doc = "The number of shells; if absent, up to 8 according to the height of the hair.",
  }),
}

local find = op.define {
  name = "forms",
  doc = "The ropes and the pile in some hair.",
  input = "hair",
  output = "forms",
  hidden = true,
  options = { op.text("form", {}), op.integer("chunks", {}) },
  evaluate = function(hair, options, node)
    local found = task.await(core.forms(hair, RULES[options.form]), node)
    local info = task.await(core.forms_info(found), node)
    if not options.chunks or info.rope_count > 0 and info.tied == 0 and info.loose_reach < 0.01 then
      return found
    end
    return core.forms(hair, util.merge(RULES.solid, { chunks = options.chunks }))
  end,
}

---The option in which a layer takes what `forms.plan` returns.
forms.PLAN = op.group("plan", {
  op.value("forms", "forms", {}),
  op.value("masked", "hair", {}),
  op.list("budgets", op.integer("triangles", {}), {}),
}, { optional = true })

---What each layer needs for `forms.make`, unless the options of `cards` allow only strips.
---@param hair tousle.Value at rest
---@param options table
---@param tiers? integer[]
---@return table?
function forms.plan(hair, options, tiers)
  local form = options.form
  local styled = options.orient ~= "volume" and "orient"
  for name in OF_STRIPS:gmatch("%S+") do
    styled = styled or options[name] and not (name == "count" and form == "solid") and name
  end
  if form == "cards" or form == "auto" and styled then return nil end
  if styled then
    errors.raise(
      op.place(),
      "'%s' is for cards, and the form is \"%s\"; leave it out",
      styled,
      form
    )
  end
  local budget = tiers and tiers[3] or options.triangles or 6000
  local chunks = form == "solid" and (options.count or math.ceil(budget / IN_CHUNK)) or nil
  local masked = options.mask == 1 and hair or hair:select { mask = options.mask }
  options.count = nil
  return {
    masked = masked,
    forms = find.call(masked, { form = form, chunks = chunks }),
    budgets = tiers,
  }
end

---How many shells the pile needs, and each form's share of a budget. Deep pile also gets tufts, as
---shells are seen edge on at its outline.
---@param info table from `core.forms_info`
---@param shells? integer
---@return table<string, number> shares
---@return integer shells
local function shares_of(info, shells)
  local depth = info.rope_count == 0 and info.pile_reach / math.max(info.pile, 1e-9) or 0
  local drawn = info.rope_count > 0 and info.pile_reach > 0.3 -- over the scalp, where it all shows
  if drawn then shells = shells or 3 end
  shells = shells or math.min(math.floor(2 + 15 * depth), MOST_SHELLS)
  local wants = {
    solid = 2800 * math.sqrt(info.rope_area) / info.cranium[4],
    shells = info.pile > 0 and (drawn and 1800 or 900) * shells or 0,
    strips = 6000 * math.sqrt(info.loose_reach),
    tufts = depth > DEEP and 5000 or 0,
  }
  local total, shares = wants.solid + wants.shells + wants.strips + wants.tufts, {}
  for form, triangles in pairs(wants) do
    shares[form] = triangles / total
  end
  return shares, shells
end

---Solids or shells, for the highest tier. Lower tiers decimate them.
---@param options table of the layer
---@param own table `triangles`, `texel`, and `shells` or a `profile`
---@param node tousle.Node
---@return any
local function wrap(options, own, node)
  own = util.merge(util.merge(options, { shells = 0 }), own)
  if options.budgets then
    own.resolution, own.spared = 2 * options.resolution, {}
    for tier, most in ipairs(options.budgets) do
      own.spared[tier] = 1 - (most - RESERVE) / (options.budgets[3] - RESERVE)
    end
  end
  local fine = task.await(core.forms_wrap(options.masked, options.forms, own), node)
  local budget = { triangles = own.triangles, elevations = policy.ELEVATIONS }
  return task.await(core.cards_decimate(fine, budget), node)
end

---@param hair any
---@param options table
---@param info table
---@return boolean
local function has_forms(hair, options, info)
  if info.rope_count + info.pile == 0 then return false end
  if options.kind ~= "base" then return options.budgets ~= nil or info.loose_reach > 0 end
  if options.form ~= "auto" then return true end
  return core.hair_info(hair).strands >= policy.GUIDES.most_guides
    and options.triangles >= FEWEST_TRIANGLES
end

---One layer, in the forms that suit its hair. Upper layers have only strips, of what is left.
---@param hair any
---@param options table
---@param strips fun(hair: any, options: table): any makes cards
---@param node tousle.Node
---@return any
function forms.make(hair, options, strips, node)
  options = util.merge(options, options.plan)
  local info = options.forms and task.await(core.forms_info(options.forms), node)
  if not (info and has_forms(hair, options, info)) then return strips(hair, options) end
  local shares, shells = shares_of(info, options.shells)
  local parts, is_base = {}, options.kind == "base"
  local function add_strips(of, share, changes)
    local own = util.merge(options, changes)
    if is_base or options.budgets then
      own.triangles = math.max(math.floor(options.triangles * share), 2)
    end
    parts[#parts + 1] = task.await(strips(of, own), node)
  end
  if shares.strips > 0 or not is_base and shares.tufts == 0 then
    -- Hair that is drawn tight into a plait or a bun does not sway.
    local rest = task.await(core.forms_rest(options.masked, options.forms), node)
    local cap = info.pile > 0.9 and "no" or nil
    add_strips(
      rest,
      shares.strips,
      { mask = 1, cap = cap, strength = info.tied > 0.9 and 0 or nil }
    )
  end
  if shares.tufts > 0 then
    local over = util.merge(util.merge(policy.LAYERS.over, TUFTS), { tier = options.tier })
    over.resolution = math.max(options.resolution / 2, 128)
    add_strips(options.masked, shares.tufts, over)
  end
  local section = options.profile or info.chunked and "lens"
  options.profile = section and unroll(PROFILES[section] or section, "profile", node)
  local budget = is_base and (options.budgets and options.budgets[3] or options.triangles) - RESERVE
  if is_base and shares.solid > 0 then
    parts[#parts + 1] = wrap(options, {
      triangles = math.max(math.floor(budget * shares.solid), 2),
      texel = TEXELS.solid,
    }, node)
  end
  if is_base and (budget * shares.shells >= 20 or not parts[1]) then
    local triangles = math.max(math.floor(budget * shares.shells), 2)
    shells = options.shells or math.min(shells, math.ceil(triangles / FEWEST_IN_SHELL))
    parts[#parts + 1] =
      wrap(options, { triangles = triangles, texel = TEXELS.shells, shells = shells }, node)
  end
  local others = { with = { util.unpack(parts, 2) }, resolution = options.resolution }
  return parts[2] and core.cards_merge(parts[1], others) or parts[1]
end

return forms
