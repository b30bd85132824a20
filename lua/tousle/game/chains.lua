-- Where bones go. Chains run down the middle of clusters of the cards that hang free, or through
-- the points that an artist gives. The core then weights the vertices.

local buffers = require "tousle.field.buffers"
local core = require "tousle.native"
local errors = require "tousle.errors"
local maths = require "tousle.game.maths"
local util = require "tousle.util"

local chains = {}

local FREE = 0.03 -- of the greatest sway strength, from where hair needs a bone
local SHORTEST = 0.25 -- of the longest free length, for a card to shape a chain
local STATIONS, USUAL_JOINTS = 6, 8

---A card that chains may hold.
---@class tousle.Lock
---@field index integer
---@field points number[][]
---@field freedom number[] for each row
---@field start number the fractional row from which it hangs free
---@field shape number[][] evenly along that part
---@field length number of that part
---@field gap? number its distance from `chain`
---@field chain? { points: number[][], tied: boolean }

---@param a number[]
---@param b number[]
---@param share number
---@return number[]
local function between(a, b, share)
  return maths.add(a, maths.subtract(b, a), share)
end

---Evenly spaced points along a line, from a fractional row to its end.
---@param points number[][]
---@param start number
---@param count integer
---@return number[][]
---@return number length
local function space_evenly(points, start, count)
  local first = math.min(math.floor(start), #points - 1)
  local line, arcs = { between(points[first], points[first + 1], start - first) }, { 0 }
  for row = first + 1, #points do
    arcs[#arcs + 1] = arcs[#arcs] + maths.distance(line[#line], points[row])
    line[#line + 1] = points[row]
  end
  local even, at = {}, 1
  for index = 1, count do
    local arc = arcs[#arcs] * (index - 1) / (count - 1)
    while at + 1 < #line and arcs[at + 1] < arc do
      at = at + 1
    end
    local share = (arc - arcs[at]) / math.max(arcs[at + 1] - arcs[at], 1e-12)
    even[index] = between(line[at], line[at + 1], share)
  end
  return even, arcs[#arcs]
end

---@param points number[][]
---@param point number[]
---@return number distance
---@return number row fractional
local function nearest_on(points, point)
  local least, row = math.huge, 1
  for index = 1, #points - 1 do
    local from = points[index]
    local step = maths.subtract(points[index + 1], from)
    local share = maths.dot(maths.subtract(point, from), step) / (maths.dot(step, step) + 1e-18)
    share = math.max(0, math.min(share, 1))
    local distance = maths.distance(point, maths.add(from, step, share))
    if distance < least then
      least, row = distance, index + share
    end
  end
  return least, row
end

---@param spines tousle.Spine[]
---@param chosen integer[]
---@param asked boolean whether an artist chose them, so that they need no sway to hang free
---@return tousle.Lock[]
local function locks_of(spines, chosen, asked)
  local strongest = 0
  for _, index in ipairs(chosen) do
    strongest = math.max(strongest, util.unpack(spines[index].strengths))
  end
  if strongest == 0 and not asked then return {} end
  return util.map(chosen, function(index)
    local points, start = spines[index].points, 1
    local strengths = util.map(spines[index].strengths, function(strength, row)
      return strongest > 0 and strength / strongest or (row - 1) / (#points - 1)
    end)
    for row = 1, #points - 1 do
      local here, rise = strengths[row], math.max(strengths[row + 1] - strengths[row], 1e-9)
      if here <= FREE then start = row + math.min((FREE - here) / rise, 0.9) end
    end
    local lock = { index = index, points = points, start = start }
    lock.shape, lock.length = space_evenly(points, start, STATIONS)
    lock.freedom = util.map(strengths, function(strength)
      return maths.ease(strength, 3 * FREE)
    end)
    return lock
  end)
end

---@param locks tousle.Lock[]
---@param count integer
---@param from? number[] each lock then starts where it passes this
---@return number[][]
local function mean_line(locks, count, from)
  local mean = {}
  for _, lock in ipairs(locks) do
    local start = from and select(2, nearest_on(lock.points, from)) or lock.start
    for index, point in ipairs((space_evenly(lock.points, start, count))) do
      mean[index] = maths.add(mean[index] or { 0, 0, 0 }, point, 1 / #locks)
    end
  end
  return mean
end

---Where locks that start far apart have come together, as at the tie of a ponytail.
---@param locks tousle.Lock[]
---@return number[]?
local function tie_of(locks)
  local line, spreads = mean_line(locks, 24), {}
  for station = 1, 15 do
    spreads[station] = 0
    for index = 1, #locks, math.ceil(#locks / 40) do
      spreads[station] = spreads[station] + nearest_on(locks[index].points, line[station])
    end
  end
  local least = math.min(util.unpack(spreads))
  if #locks < 3 or spreads[1] < 1.8 * least then return nil end
  for station, spread in ipairs(spreads) do
    if spread < 1.3 * least then return line[station] end
  end
end

---@param locks tousle.Lock[]
---@param count integer
---@param joints integer
---@return { points: number[][], tied: boolean }[]
local function cluster(locks, count, joints)
  local curves = util.map(locks, function(lock)
    local numbers = {}
    for index = 0, 3 * STATIONS - 1 do
      numbers[index + 1] = lock.shape[math.floor(index / 3) + 1][index % 3 + 1]
    end
    return numbers
  end)
  return util.map(core.cluster_curves(curves, count), function(members)
    local own = util.map(members, function(member)
      return locks[member]
    end)
    local tie = tie_of(own)
    return { points = mean_line(own, joints, tie), tied = tie ~= nil }
  end)
end

---Gives each lock the chain that is nearest to its lower half.
---@param locks tousle.Lock[]
---@param laid { points: number[][], tied: boolean }[]
local function measure(locks, laid)
  for _, lock in ipairs(locks) do
    lock.gap = math.huge
    for _, chain in ipairs(laid) do
      local gap = nearest_on(chain.points, lock.shape[STATIONS - 2]) / 2
        + nearest_on(chain.points, lock.shape[STATIONS - 1]) / 2
      if gap < lock.gap then
        lock.gap, lock.chain = gap, chain
      end
    end
  end
end

---@generic T
---@param list T[]
---@param wanted fun(item: T, index: integer): any
---@return T[]
local function filter(list, wanted)
  local kept = {}
  for index, item in ipairs(list) do
    kept[#kept + 1] = wanted(item, index) and item or nil
  end
  return kept
end

---The chains of one group, and how far from them a lock may be. Stray locks shape no chain.
---@param locks tousle.Lock[]
---@param group table
---@param budget integer joints
---@param radius number of the head
---@return { points: number[][], tied: boolean }[]
---@return number reach
local function lay_group(locks, group, budget, radius)
  if group.points then
    local points = group.joints and space_evenly(group.points, 1, group.joints) or group.points
    return { { points = points, tied = true } }, group.reach or (0.5 * radius)
  end
  local longest = 0
  for _, lock in ipairs(locks) do
    longest = math.max(longest, lock.length)
  end
  local long = filter(locks, function(lock)
    return lock.length > SHORTEST * longest
  end)
  if #long == 0 then return {}, 0 end
  local most = group.count and budget / group.count or 0.9 * math.sqrt(budget)
  local joints = group.joints
    or math.floor(math.max(math.min(2.5 + longest / radius, most, USUAL_JOINTS), 2))
  local count = group.count or math.floor(budget / joints)
  local laid = cluster(long, count, joints)
  measure(long, laid)
  local gaps = util.map(long, function(lock)
    return lock.gap
  end)
  table.sort(gaps)
  local reach = group.reach or math.max(3 * gaps[math.ceil(#gaps / 2)], 0.5 * radius)
  local near = filter(long, function(lock)
    return lock.gap <= reach
  end)
  return #near < #long and #near > 0 and cluster(near, count, joints) or laid, reach
end

---The cards that a group asks for, of those that no earlier one holds.
---@param spines tousle.Spine[]
---@param riders boolean[]
---@param held integer[]
---@param group table
---@param place tousle.Place
---@return integer[]
local function choose(spines, riders, held, group, place)
  local chosen, layers = {}, {}
  for _, layer in ipairs(group.layer or {}) do
    layers[layer] = true
  end
  for index, spine in ipairs(spines) do
    local wanted = group.layer and layers[spine.layer] or not (group.layer or riders[index])
    if wanted and held[index] == 0 and not spine.cap then chosen[#chosen + 1] = index end
  end
  if not group.mask or #chosen == 0 then return chosen end
  local tips = core.hair_from(util.map(chosen, function(index)
    local points = spines[index].points
    return { points[#points], maths.add(points[#points], { 0, -1e-3, 0 }) }
  end))
  local values, data = buffers.sampled(tips, { field = group.mask, option = "mask" }, place)
  return filter(chosen, function(_, index)
    return data and values[index - 1] > 0.5
  end)
end

---@param list number[]
---@param more number[]
local function append(list, more)
  for _, number in ipairs(more) do
    list[#list + 1] = number
  end
end

---The options of `core.cards_bones`.
---@param spines tousle.Spine[]
---@param riders boolean[] the cards that ride on the skin alone
---@param options { count: integer, chains?: table[] } those of `bones`
---@param radius number of the head
---@param place tousle.Place
---@return table
function chains.lay(spines, riders, options, radius, place)
  local job, freedom = { chains = {}, points = {}, groups = {}, freedom = {} }, {}
  for index = 1, #spines do
    job.groups[index] = 0
  end
  local groups = options.chains or { options.count >= 2 and {} or nil }
  for number, group in ipairs(groups) do
    local chosen = choose(spines, riders, job.groups, group, place)
    local locks, holds = locks_of(spines, chosen, options.chains ~= nil), false
    local budget = math.floor((options.count - #job.points / 3) / (#groups - number + 1))
    local laid, reach = lay_group(locks, group, budget, radius)
    measure(locks, laid)
    for _, lock in ipairs(locks) do
      if lock.gap <= reach then
        local tie = (lock.chain.tied or options.chains)
          and select(2, nearest_on(lock.points, lock.chain.points[1]))
        for row = 1, math.floor(tie or 0) do
          lock.freedom[row] = 0
        end
        job.groups[lock.index], freedom[lock.index], holds = number, lock.freedom, true
      end
    end
    if options.chains and not holds then
      local hint = #chosen > 0 and "move it nearer to them, or raise its 'reach'"
        or "check its 'layer' and 'mask'; short hair and beards need their 'layer' named"
      errors.raise(place, "chain %s holds no cards; %s", group.name or number, hint)
    end
    for _, chain in ipairs(laid) do
      append(job.chains, { #chain.points, number })
      for _, point in ipairs(chain.points) do
        append(job.points, point)
      end
    end
  end
  if #job.points / 3 > options.count then
    errors.raise(
      place,
      "the chains have %d joints; raise 'count' from %d",
      #job.points / 3,
      options.count
    )
  end
  for index, spine in ipairs(spines) do
    for row = 1, #spine.points do
      job.freedom[#job.freedom + 1] = freedom[index] and freedom[index][row] or 0
    end
  end
  return job
end

return chains
