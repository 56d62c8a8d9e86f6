-- Values that no function expects. Each call makes new ones, since a function may change what it is given.
local pacile = require "pacile"

local matrix, NAN = pacile.matrix, 0 / 0

local function trapped(value, trap)
  local traps = {}
  for name in ("index newindex len pairs call tostring eq lt le add sub mul div unm concat close"):gmatch("%a+") do
    traps["__" .. name] = trap
  end
  return setmetatable(value, traps)
end

local function raise()
  error({})
end

local function shrink(value)
  for key in next, type(value) == "table" and value or {} do
    rawset(value, key, nil)
  end
  return math.maxinteger
end

-- A table of 60 entries whose length is 2^59.
local function overlong(item)
  local entries = {}
  for power = 59, 0, -1 do
    entries[#entries + 1] = ("[%d] = ..."):format(1 << power)
  end
  return load("return {" .. table.concat(entries, ",") .. "}")(item)
end
assert(rawlen(overlong(1)) == 1 << 59)

local closed_file, light_userdata = io.tmpfile(), require("cjson").null
closed_file:close()

return function()
  local cycle = {}
  cycle[1], cycle.x = cycle, cycle
  return table.pack(nil, true, false, 0, -1, 1, 2, 3, 0.5, 1000, NAN, math.huge, -math.huge, 1e308, 5e-324,
    (1 << 31) - 1, 1 << 31, (1 << 32) + 1, math.maxinteger, math.mininteger, "", "1", "\0", "%s%n", ("\255"):rep(3000),
    '"\n', raise, coroutine.create(raise), closed_file, light_userdata, {}, { {} }, { 0 }, { NAN }, { "a" }, cycle,
    { { 1 }, { 1, 2 } }, { { NAN, 1e308 } }, { [2] = 1 }, overlong(1), overlong({ 1 }), { overlong(1) },
    trapped({}, raise), trapped({ { 1, 2 }, { 3, 4 } }, shrink), trapped({ 1, 2 }, shrink), matrix.zeros(0, 0),
    matrix.zeros(0, 2), matrix.zeros(2, 0), matrix.zeros(1, 1), matrix.identity(2), matrix.zeros(2, 2):to_sparse(),
    matrix.sparse({ { [(1 << 31) - 1] = 1 } }, (1 << 31) - 1), matrix.zeros(0, (1 << 31) - 1))
end
