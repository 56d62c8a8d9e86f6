-- A finalizer can run at any allocation in a C function, and a hook wherever it polls. At each such moment in turn,
-- this changes the function's arguments under it, or calls it again.
local core = require "pacile.core"
local samples = require "tests.embedding.samples"

local MOST_MOMENTS = os.getenv("PACILE_FULL") and 40 or 8

local function each_part(value, visit, depth)
  if type(value) == "table" and getmetatable(value) == nil and depth > 0 then
    for _, item in next, value do
      each_part(item, visit, depth - 1)
    end
  end
  visit(value)
end

local function filling(cell)
  return function(part)
    if core.matrix.is_matrix(part) then
      pcall(core.matrix.assign, part, core.matrix.zeros(part:shape()) + cell)
    end
  end
end

local function resizing(change)
  return function(part)
    if type(part) == "table" and getmetatable(part) == nil then
      change(part)
    end
  end
end

local MEDDLERS = {
  filling(0),
  filling(3),
  filling(-1e300),
  filling(0 / 0),
  resizing(function(list)
    for key in next, list do
      list[key] = nil
    end
  end),
  resizing(function(list)
    for index = #list + 1, #list + 40 do
      list[index] = list[1] or 1
    end
  end),
}

local countdown, meddle = 0, nil
local function moment()
  countdown = countdown - 1
  if countdown == 0 then
    meddle()
  end
end

local Spy = {}
function Spy.__gc()
  if countdown > 0 then
    moment()
    setmetatable({}, Spy)
  end
end

-- Whether the call lasted until that moment.
local function call_meddled(target, sample, at, meddler)
  local arguments = samples.copy(sample)
  local function call()
    return target.call(table.unpack(arguments, 1, sample.n))
  end
  function meddle()
    if not meddler then
      pcall(call)
    end
    for index = 1, meddler and sample.n or 0 do
      each_part(arguments[index], meddler, 3)
    end
  end
  collectgarbage("step")
  countdown = at
  setmetatable({}, Spy)
  debug.sethook(function()
    if debug.getinfo(3, "f").func == target.call then
      moment()
    end
  end, "c")
  host.collect_eagerly(true)
  local done, result = pcall(call)
  host.collect_eagerly(false)
  debug.sethook()
  local reached = countdown <= 0
  countdown = 0
  if done and core.matrix.is_matrix(result) then
    result:transpose()
  end
  return reached
end

-- Each sample also starts with its matrices at zero, so that a count of their cells falls short later.
local function starts_of(target)
  local starts = {}
  for _, sample in ipairs(target.is_c and target.samples or {}) do
    local emptied = samples.copy(sample)
    each_part(emptied, filling(0), 3)
    table.move({ sample, emptied }, 1, 2, #starts + 1, starts)
  end
  return starts
end

local functions, meddled = samples.collect(), 0
collectgarbage("generational")
for _, target in ipairs(functions) do
  for _, sample in ipairs(starts_of(target)) do
    for kind = 0, #MEDDLERS do
      local at = 1
      while at <= MOST_MOMENTS and call_meddled(target, sample, at, MEDDLERS[kind]) do
        at, meddled = at + 1, meddled + 1
      end
    end
  end
end
assert(meddled > 2000, "finalizers no longer run inside calls")
return ("meddling: %d calls disturbed in the middle"):format(meddled)
