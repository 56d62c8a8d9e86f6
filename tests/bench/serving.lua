-- Usage: serving.lua LUA CHECKOUT [NAME...]
-- `answer` and exports of default models, beside those of another built checkout. Each certifies its own models.
local measure = require "tests.bench.measure"
local scratch = require "tests.support.scratch"

local TABLES = { "titanic", "german", "phoneme", "mammography", "wine", "adult", "diamonds" }
local OTHERS = { "emotions", "sms", "banking77", "snips" }

local lua, folder = arg[1], scratch.folder()

local function run(name, checkout)
  local paths = ("LUA_PATH_5_4=%s LUA_CPATH_5_4=%s"):format(
    scratch.quote(("%s/lua/?.lua;%s/lua/?/init.lua;./?.lua;;"):format(checkout, checkout)),
    scratch.quote(checkout .. "/build/release/?.so;;"))
  local files = scratch.quote(folder:write("model.lua", "")) .. " " .. scratch.quote(folder:write("rows.lua", ""))
  local seconds, garbage = measure.numbers_from(
    ("%s %s tests/bench/serving_work.lua %s %s"):format(paths, lua, name, files))
  local loading, times = nil, {}
  for round = 1, 3 do
    local load_time, _, row_time = measure.numbers_from("luajit tests/bench/exported_row.lua " .. files)
    loading, times[round] = load_time, row_time
  end
  return { answer = 1e6 * seconds, garbage = garbage, loading = loading, export = 1e6 * measure.median(times) }
end

local function compare(names)
  local answer, export = 1, 1
  for _, name in ipairs(names) do
    local own, other = run(name, "."), run(name, arg[2])
    print(("| %s | %.1f | %.1f | %.1f× | %.0f | %.0f | %.0f | %.0f | %.1f× | %.2f |"):format(name, own.answer,
      other.answer, other.answer / own.answer, own.garbage, other.garbage, own.export, other.export,
      other.export / own.export, own.loading))
    answer, export = answer * other.answer / own.answer, export * other.export / own.export
  end
  return answer ^ (1 / #names), export ^ (1 / #names)
end

io.stdout:setvbuf("line")
print("| Model | `answer`, µs | Other | Ratio | Garbage, bytes | Other | LuaJIT, µs | Other | Ratio | Load, s |")
print(("|---"):rep(10) .. "|")
local names = arg[3] and { table.unpack(arg, 3) } or TABLES
print(("| Geometric mean | | | %.1f× | | | | | %.1f× | |"):format(compare(names)))
if not arg[3] then
  compare(OTHERS)
end
