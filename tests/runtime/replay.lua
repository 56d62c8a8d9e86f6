-- Usage: LUA replay.lua MODEL CASES. Runs an exported model in a bare sandbox, under any Lua, on the recorded rows.
local function only(library, names)
  local allowed = {}
  for name in names:gmatch("%w+") do
    allowed[name] = library[name]
  end
  return setmetatable({}, {
    __index = function(_, name)
      return allowed[name] or error("the export uses " .. name, 2)
    end,
    __newindex = function(_, name)
      error("the export sets " .. name, 2)
    end,
  })
end

local globals = only(setmetatable({
  math = only(math, "abs ceil cos exp floor fmod huge log max min modf pi sin sqrt"),
  string = only(string, "byte char find format gmatch gsub len match rep reverse sub"),
  table = only(table, "concat insert remove sort"),
}, { __index = _G }), "error ipairs math next pairs rawget select string table tonumber tostring type")

local chunk = assert(loadfile(arg[1], "t", globals))
local setfenv = rawget(_G, "setfenv")
local model, cases = (setfenv and setfenv(chunk, globals) or chunk)(), dofile(arg[2])

-- Sums in another order may change a quantity's last digits.
local function same(a, b)
  if type(a) == "number" and type(b) == "number" then
    return a == b or math.abs(a - b) <= 1e-9 * math.max(math.abs(a), 1e-3)
  elseif type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for key in pairs(b) do
    if a[key] == nil then
      return false
    end
  end
  for key, value in pairs(a) do
    if not same(value, b[key]) then
      return false
    end
  end
  return true
end

local function show(value)
  if type(value) ~= "table" then
    return type(value) == "number" and ("%.17g"):format(value) or tostring(value)
  end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = tostring(key) .. "=" .. show(item)
  end
  return ("{" .. table.concat(parts, ", ") .. "}"):sub(1, 300)
end

-- A host may interrupt one call with another, as HAProxy does.
local function interrupted(row)
  local turns = 0
  debug.sethook(function()
    turns = turns + 1
    if turns <= 20 then
      pcall(model.answer, cases.rows[#cases.rows])
    end
  end, "", 150)
  local done, answer, warning = pcall(model.answer, row)
  debug.sethook()
  return done, answer, warning
end

local function alone(row)
  return pcall(model.answer, row)
end

local agreed = 0
for index, row in ipairs(cases.rows) do
  local done, answer, warning = (index <= 5 and interrupted or alone)(row)
  -- A refusal is a plain message. One with a line number is an accident.
  local result = done and { answer = answer, warning = warning } or { error = not answer:find("^[^ ]*:%d+:") }
  if same(cases.results[index], result) then
    agreed = agreed + 1
  elseif index - agreed <= 3 then
    print(("row %d, %s: %s, not %s"):format(index, show(row), show(done and result or answer),
      show(cases.results[index])))
  end
end
print(agreed .. " agree")
