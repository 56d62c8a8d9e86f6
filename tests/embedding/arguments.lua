-- Calls every function with hostile arguments. Each call may return or raise; the sanitizers and an empty stdout
-- judge the rest.
local check = require "pacile.support.check"
local core = require "pacile.core"
local hostile_values = require "tests.embedding.hostile_values"
local pacile = require "pacile"
local samples = require "tests.embedding.samples"

local STEPS, RANDOM_CALLS = 20000, 200
local LUA_SHARE = os.getenv("PACILE_FULL") and 1 or 0.1 -- of the varied calls of Lua functions, which are slower
local CELLS = { 0, -1, 1, 2.5, 1e308, 5e-324, 1 << 40, math.huge, 0 / 0, pacile.data.missing }

local functions, objects = samples.collect()
local rng, calls, values = pacile.rng(1), 0, nil
-- No argument may name a file or start a program.
io, os = nil, nil -- luacheck: ignore 121

local function call(target, arguments)
  calls = calls + 1
  local done, result = host.call_within(STEPS, target.call, table.unpack(arguments, 1, arguments.n))
  -- An error that names a line of the library is a slip there, not a message for the caller.
  assert(done or type(result) ~= "string" or not result:find("^[^\n]*lua/pacile/[^\n]*attempt to"), result)
  -- A matrix that comes back must be whole.
  if done and core.matrix.is_matrix(result) and math.max(result:shape()) < 1e4 then
    pcall(result.transpose, result)
  end
end

-- The same matrix with other cells, in the other storage, and with a side one longer or shorter.
local function near_misses(x)
  local rows, columns = x:shape()
  local misses = { x:is_sparse() and x:to_dense() or x:to_sparse(), core.matrix.frozen(x), x:to_table() }
  for _, cell in ipairs(CELLS) do
    misses[#misses + 1] = core.matrix.zeros(rows, columns) + cell
    misses[#misses + 1] = rows * columns > 0 and x:to_dense():set(rows, columns, cell) or nil
  end
  for _, change in ipairs { -1, 1 } do
    misses[#misses + 1] = rng:uniform(math.max(0, rows + change), columns)
    misses[#misses + 1] = rng:uniform(rows, math.max(0, columns + change))
  end
  return misses
end

local function replacements(original, sample)
  local list = table.move(values, 1, values.n, 1, { n = values.n })
  local near = core.matrix.is_matrix(original) and near_misses(original)
    or math.type(original) == "integer" and { original - 1, original + 1 }
    or type(original) == "string" and { original:sub(2), original:sub(1, -2), original:rep(2) } or {}
  for _, part in ipairs { near, objects, sample } do
    table.move(part, 1, #part, list.n + 1, list)
    list.n = list.n + #part
  end
  return list
end

-- The settings that a function takes, by the table that held them in a call.
local function settings_of(target, sample)
  local check_settings, validators_of, arguments = check.settings, {}, samples.copy(sample)
  function check.settings(what, given, validators)
    for index = 1, sample.n do
      validators_of[index] = rawequal(given, arguments[index]) and given and validators or validators_of[index]
    end
    return check_settings(what, given, validators)
  end
  call(target, arguments)
  check.settings = check_settings
  return validators_of
end

-- Gives every side of one length another, in all the matrices at once, so that their shapes still match.
local function reshape(target, sample, from, to)
  local arguments = samples.copy(sample)
  for index = 1, sample.n do
    local x = sample[index]
    if core.matrix.is_matrix(x) then
      local rows, columns = x:shape()
      local cells = rng:uniform(rows == from and to or rows, columns == from and to or columns)
      arguments[index] = x:is_sparse() and cells:to_sparse() or cells
    end
  end
  call(target, arguments)
end

-- Replaces, in turn, each argument and each field of one, down to a depth.
local function vary(target, sample, path, original)
  local list = replacements(original, sample)
  for index = 1, list.n do
    if target.is_c or rng:uniform() < LUA_SHARE then
      local arguments = samples.copy(sample)
      local parent, replacement = arguments, list[index]
      for depth = 1, #path - 1 do
        parent = parent[path[depth]]
      end
      for place = 1, sample.n do
        replacement = rawequal(replacement, sample[place]) and arguments[place] or replacement -- an alias
      end
      parent[path[#path]], arguments.n = replacement, math.max(sample.n, path[1])
      call(target, arguments)
    end
  end
  if type(original) == "table" and getmetatable(original) == nil and #path < 3 then
    for _, key in ipairs(samples.sorted_keys(original)) do
      if type(key) == "string" or key <= 2 then
        vary(target, sample, table.move({ key }, 1, 1, #path + 1, samples.copy(path)), original[key])
      end
    end
  end
end

local function call_at_random(target)
  local list = replacements(nil, {})
  for _ = 1, RANDOM_CALLS do
    local arguments = { n = rng:integer(0, 5) }
    for index = 1, arguments.n do
      arguments[index] = list[rng:integer(1, list.n)]
    end
    call(target, arguments)
  end
end

local sampled = 0
for _, target in ipairs(functions) do
  values = hostile_values()
  for _, sample in ipairs(target.samples) do
    for count = 0, sample.n - 1 do
      call(target, table.move(samples.copy(sample), 1, count, 1, { n = count }))
    end
    local validators_of = settings_of(target, sample)
    for index = 1, sample.n + 1 do
      vary(target, sample, { index }, sample[index])
      for _, name in ipairs(samples.sorted_keys(validators_of[index] or {})) do
        if sample[index][name] == nil then
          vary(target, sample, { index, name })
        end
      end
      for _, side in ipairs(core.matrix.is_matrix(sample[index]) and { sample[index]:shape() } or {}) do
        for _, length in ipairs { 0, 1, 33, 170 } do
          reshape(target, sample, side, length)
        end
      end
    end
  end
  call_at_random(target)
  pacile.set_threads(1)
  sampled = sampled + math.min(#target.samples, 1)
end
assert(#functions > 300 and sampled > 0.8 * #functions, "the walk or the tour has lost its way")
return ("arguments: %d calls of %d functions, %d of them also from a valid call"):format(calls, #functions, sampled)
